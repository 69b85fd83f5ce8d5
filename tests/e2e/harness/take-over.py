"""take-over.py SOCKET LANE TEXT: takes a lane over, types, and hands back when its input ends.

For each line of input it hands back, takes over again, and replays the earlier hand-back.
"""
import sys

from gi.repository import Gio, GLib

LANE = "io.github.agentlanes.Lanes.Lane"
socket, name, text = sys.argv[1:]
bus = Gio.DBusConnection.new_for_address_sync(
    f"unix:path={socket}", Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT, None, None
)


def call(path, interface, method, *words):
    arguments = GLib.Variant(f"({'s' * len(words)})", words)
    return bus.call_sync(None, path, interface, method, arguments, None, 0, GLib.MAXINT, None).unpack()


(objects,) = call("/io/github/agentlanes/Lanes", "org.freedesktop.DBus.ObjectManager", "GetManagedObjects")
lane = next(path for path, parts in objects.items() if parts.get(LANE, {}).get("Name") == name)
(lease,) = call(lane, LANE, "TakeOver")
call(lane, LANE, "SendText", lease, text)
print("typed", flush=True)
for _ in sys.stdin:
    earlier = lease
    call(lane, LANE, "HandBack", earlier, "")
    (lease,) = call(lane, LANE, "TakeOver")
    try:
        call(lane, LANE, "HandBack", earlier, "")
        print("replayed: accepted", flush=True)
    except GLib.Error as error:
        print("replayed:", error.message, flush=True)
call(lane, LANE, "HandBack", lease, "")
