"""A desktop's notification server. It prints each call as a line of JSON.

A number on standard input is a click on the notification that has that id.
"""

import itertools
import json
import sys

from gi.repository import Gio, GLib

NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
INTERFACE = f"""<node><interface name="{NAME}">
  <method name="Notify">{"".join(f'<arg type="{type}" direction="in"/>' for type in
                                 ["s", "u", "s", "s", "s", "as", "a{sv}", "i"])}
    <arg type="u" direction="out"/></method>
  <method name="CloseNotification"><arg type="u" direction="in"/></method>
</interface></node>"""

ids = itertools.count(1)
bus = Gio.bus_get_sync(Gio.BusType.SESSION)


def tell(**call: object) -> None:
    print(json.dumps(call), flush=True)


def on_call(_bus, _sender, _path, _interface, method, arguments, invocation) -> None:
    if method == "Notify":
        number = next(ids)
        tell(shown=number, title=arguments[3], body=arguments[4])
        invocation.return_value(GLib.Variant("(u)", (number,)))
    else:
        tell(withdrawn=arguments[0])
        invocation.return_value(None)


def on_input(*_: object) -> bool:
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    bus.emit_signal(None, PATH, NAME, "ActionInvoked", GLib.Variant("(us)", (int(line), "default")))
    return True


bus.register_object(PATH, Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0], on_call)
Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE, lambda *_: tell(ready=True))
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, on_input)
GLib.MainLoop().run()
