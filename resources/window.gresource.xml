<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/agentlanes/Lanes">
    <file>style.css</file>
    <file>style-hc.css</file>
    <file>lanes-approval-dialog.ui</file>
    <file>lanes-budget-button.ui</file>
    <file>lanes-call-dialog.ui</file>
    <file>lanes-change-row.ui</file>
    <file>lanes-connect-dialog.ui</file>
    <file>lanes-details.ui</file>
    <file>lanes-event-row.ui</file>
    <file>lanes-event-view.ui</file>
    <file>lanes-field.ui</file>
    <file>lanes-files.ui</file>
    <file>lanes-form.ui</file>
    <file>lanes-history-dialog.ui</file>
    <file>lanes-lane-menu.ui</file>
    <file>lanes-lane-page.ui</file>
    <file>lanes-lane-screen.ui</file>
    <file>lanes-message-box.ui</file>
    <file>lanes-need-row.ui</file>
    <file>lanes-new-dialog.ui</file>
    <file>lanes-overview.ui</file>
    <file>lanes-policy-editor.ui</file>
    <file>lanes-policy-row.ui</file>
    <file>lanes-replay.ui</file>
    <file>lanes-result-row.ui</file>
    <file>lanes-results-dialog.ui</file>
    <file>lanes-review-dialog.ui</file>
    <file>lanes-run-bar.ui</file>
    <file>lanes-selection-bar.ui</file>
    <file>lanes-site-row.ui</file>
    <file>lanes-sites.ui</file>
    <file>lanes-stage.ui</file>
    <file>lanes-task-group.ui</file>
    <file>lanes-tier-group.ui</file>
    <file>lanes-tile.ui</file>
    <file>lanes-timeline.ui</file>
    <file>lanes-verify-dialog.ui</file>
    <file>lanes-welcome.ui</file>
    <file>lanes-window.ui</file>
    <file>lanes-work-bar.ui</file>
  </gresource>
  <gresource prefix="/io/github/agentlanes/Lanes/icons/scalable/apps">
    <file alias="io.github.agentlanes.Lanes-symbolic.svg">icons/io.github.agentlanes.Lanes-symbolic.svg</file>
    <file alias="io.github.agentlanes.Lanes.svg">icons/io.github.agentlanes.Lanes.svg</file>
    <file alias="lanes-agent-symbolic.svg">icons/lanes-agent-symbolic.svg</file>
    <file alias="lanes-hand-symbolic.svg">icons/lanes-hand-symbolic.svg</file>
    <file alias="lanes-message-symbolic.svg">icons/lanes-message-symbolic.svg</file>
    <file alias="lanes-queued-symbolic.svg">icons/lanes-queued-symbolic.svg</file>
  </gresource>
</gresources>
