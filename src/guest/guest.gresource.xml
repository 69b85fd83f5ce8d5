<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/agentlanes/Lanes/guest">
    <file>config/chromium.json</file>
    <file>config/menu.xml</file>
    <file>config/openbox.xml</file>
    <file>config/page.js</file>
    <file>config/xterm.resources</file>
  </gresource>
</gresources>
