"""owner.py SOCKET LANE: keeps a connection to the owner door, as a window does. See owner.js.

Each line of input is a method of the lane, a signature and arguments. Each line of output answers one.
"""
import base64
import json
import os
import sys

from gi.repository import Gio, GLib

LANE = "io.github.agentlanes.Lanes.Lane"
socket, name = sys.argv[1:]
bus = Gio.DBusConnection.new_for_address_sync(
    f"unix:path={socket}", Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT, None, None
)


def call(path, interface, method, signature="", *values):
    """A descriptor in the reply is replaced by its contents, in base 64."""
    arguments = GLib.Variant(f"({signature})", values)
    reply, fds = bus.call_with_unix_fd_list_sync(None, path, interface, method, arguments, None, 0, GLib.MAXINT, None, None)
    if fds is None:
        return reply.unpack()
    with os.fdopen(fds.get(0)) as file:
        contents = os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)
    return [base64.b64encode(contents).decode(), *reply.unpack()[1:]]


(objects,) = call("/io/github/agentlanes/Lanes", "org.freedesktop.DBus.ObjectManager", "GetManagedObjects")
lane = next(path for path, parts in objects.items() if parts.get(LANE, {}).get("Name") == name)
for line in sys.stdin:
    try:
        print(json.dumps({"values": call(lane, LANE, *json.loads(line))}), flush=True)
    except GLib.Error as error:
        print(json.dumps({"error": error.message}), flush=True)
