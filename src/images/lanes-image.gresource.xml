<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/agentlanes/Lanes">
    <file>recipes/desktop.json</file>
    <file>recipes/desktop/chromium-policy.json</file>
    <file>recipes/vm/display.json</file>
    <file>recipes/vm/xorg.conf</file>
    <file>recipes/workbench.json</file>
    <file>scripts/apply.sh</file>
    <file>scripts/boot-microvm.sh</file>
    <file>scripts/boot-vm.sh</file>
    <file>scripts/bootstrap.sh</file>
    <file>scripts/file-system.sh</file>
    <file>scripts/find-display.sh</file>
    <file>scripts/init.sh</file>
    <file>scripts/kernel.sh</file>
    <file>scripts/lifeline.sh</file>
    <file>scripts/replace-home.sh</file>
  </gresource>
</gresources>
