<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="lanes">
  <schema id="io.github.agentlanes.Lanes" path="/io/github/agentlanes/Lanes/">
    <key name="window-size" type="(ii)">
      <default>(1280, 800)</default>
      <summary>Window size</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="tile-width" type="i">
      <range min="200" max="920"/>
      <default>200</default>
      <summary>Least width of a tile</summary>
      <description>The grid scrolls rather than make tiles narrower than this.</description>
    </key>
    <key name="group-by-run" type="b">
      <default>false</default>
      <summary>Whether the lanes of each run are shown together, under a heading</summary>
    </key>
    <key name="notify" type="b">
      <default>true</default>
      <summary>Notifications</summary>
      <description>Whether to notify when a lane needs you and the window is not in front.</description>
    </key>
  </schema>
</schemalist>
