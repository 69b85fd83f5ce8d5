"""Reads a program's widgets from the accessibility bus, as a screen reader would.

For each line on standard input it prints one line: a JSON list of the widgets that are shown.
"""

import json
import sys
from typing import Any, Iterator

from gi.repository import Gio, GLib

Reference = tuple[str, str]

REGISTRY: Reference = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
STATES = {"checked": 4, "focused": 12, "sensitive": 24, "visible": 30}
WINDOW_COORDINATES = GLib.Variant("(u)", (1,))
TIME_LIMIT_MS = 120_000


def call(
    bus: Gio.DBusConnection, to: Reference, method: str, arguments: GLib.Variant | None = None
) -> Any:
    interface, _, name = method.rpartition(".")
    flags = Gio.DBusCallFlags.NONE
    return bus.call_sync(*to, interface, name, arguments, None, flags, TIME_LIMIT_MS)[0]


def connect() -> Gio.DBusConnection:
    session = Gio.bus_get_sync(Gio.BusType.SESSION)
    address = call(session, ("org.a11y.Bus", "/org/a11y/bus"), "org.a11y.Bus.GetAddress")
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
    )


def children(bus: Gio.DBusConnection, parent: Reference) -> list[Reference]:
    return call(bus, parent, "org.a11y.atspi.Accessible.GetChildren")


def describe(bus: Gio.DBusConnection, widget: Reference) -> dict[str, Any]:
    name = GLib.Variant("(ss)", ("org.a11y.atspi.Accessible", "Name"))
    states = call(bus, widget, "org.a11y.atspi.Accessible.GetState")[0]
    return {
        "name": call(bus, widget, "org.freedesktop.DBus.Properties.Get", name),
        "role": call(bus, widget, "org.a11y.atspi.Accessible.GetRoleName"),
        **{state: bool(states >> bit & 1) for state, bit in STATES.items()},
    }


def locate(bus: Gio.DBusConnection, widget: Reference) -> list[int] | None:
    try:
        return call(bus, widget, "org.a11y.atspi.Component.GetExtents", WINDOW_COORDINATES)
    except GLib.Error:
        return None  # A page of a stack has no place of its own.


def walk(bus: Gio.DBusConnection, widget: Reference, window: str) -> Iterator[dict[str, Any]]:
    try:
        facts = describe(bus, widget)
        below = children(bus, widget)
    except GLib.Error:
        return  # It has gone since its parent was read.
    if not facts["visible"]:
        return
    window = window or facts["name"]
    yield {**facts, "window": window, "box": locate(bus, widget)}
    for child in below:
        yield from walk(bus, child, window)


def main() -> None:
    bus = connect()
    for _ in sys.stdin:
        windows = [window for app in children(bus, REGISTRY) for window in children(bus, app)]
        print(json.dumps([one for window in windows for one in walk(bus, window, "")]), flush=True)


main()
