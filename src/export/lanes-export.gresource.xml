<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/agentlanes/Lanes">
    <file>report.css</file>
  </gresource>
</gresources>
