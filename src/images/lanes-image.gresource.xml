<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/agentlanes/Lanes">
    <file>recipes/desktop.json</file>
    <file>recipes/desktop/chromium-policy.json</file>
    <file>scripts/apply.sh</file>
    <file>scripts/bootstrap.sh</file>
  </gresource>
</gresources>
