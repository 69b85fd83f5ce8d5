<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/agentlanes/Lanes">
    <file>action-words.ini</file>
    <file>policies/ask.json</file>
    <file>policies/code.json</file>
    <file>policies/locked.json</file>
    <file>policies/offline.json</file>
    <file>policies/read-web.json</file>
  </gresource>
</gresources>
