"""Reads a program's widgets from the accessibility bus, as a screen reader would.

For each line on standard input it prints one line: a JSON list of the widgets that are shown.
"""

import json
import sys
from typing import Any

from gi.repository import Gio, GLib

Reference = tuple[str, str]
Place = tuple[int, ...]  # the index of a widget and of each of its ancestors

REGISTRY: Reference = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
STATES = {"checked": 4, "focused": 12, "sensitive": 24, "visible": 30}
ACCESSIBLE = "org.a11y.atspi.Accessible"
QUESTIONS = {
    "name": ("org.freedesktop.DBus.Properties.Get", GLib.Variant("(ss)", (ACCESSIBLE, "Name"))),
    "role": (f"{ACCESSIBLE}.GetRoleName", None),
    "states": (f"{ACCESSIBLE}.GetState", None),
    "children": (f"{ACCESSIBLE}.GetChildren", None),
    "box": ("org.a11y.atspi.Component.GetExtents", GLib.Variant("(u)", (1,))),  # in its window
}
NO_FLAGS = Gio.DBusCallFlags.NONE
PATIENCE = 120_000


def call(bus: Gio.DBusConnection, to: Reference, method: str) -> Any:
    interface, _, name = method.rpartition(".")
    return bus.call_sync(*to, interface, name, None, None, NO_FLAGS, PATIENCE)[0]


def connect() -> Gio.DBusConnection:
    session = Gio.bus_get_sync(Gio.BusType.SESSION)
    address = call(session, ("org.a11y.Bus", "/org/a11y/bus"), "org.a11y.Bus.GetAddress")
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
    )


def children(bus: Gio.DBusConnection, parent: Reference) -> list[Reference]:
    try:
        return call(bus, parent, f"{ACCESSIBLE}.GetChildren")
    except GLib.Error:
        return []  # The program has just ended.


class Reading:
    """One walk of the tree. Its calls are all in flight at once: a busy machine answers slowly."""

    def __init__(self, bus: Gio.DBusConnection) -> None:
        self.bus = bus
        self.pending = 0
        self.found: dict[Place, dict[str, Any]] = {}

    def visit(self, widget: Reference, place: Place) -> None:
        answers: dict[str, Any] = {}

        def on_answer(bus: Gio.DBusConnection, result: Gio.AsyncResult, key: str) -> None:
            self.pending -= 1
            try:
                answers[key] = bus.call_finish(result)[0]
            except GLib.Error:
                answers[key] = None  # It has gone, or is a page of a stack, which has no box.
            if len(answers) == len(QUESTIONS):
                self.record(place, answers)

        for key, (method, arguments) in QUESTIONS.items():
            interface, _, name = method.rpartition(".")
            self.pending += 1
            self.bus.call(
                *widget, interface, name, arguments, None, NO_FLAGS, PATIENCE, None, on_answer, key
            )

    def record(self, place: Place, answers: dict[str, Any]) -> None:
        bits = (answers.pop("states") or [0])[0]
        states = {state: bool(bits >> bit & 1) for state, bit in STATES.items()}
        below = answers.pop("children") or []
        if not states["visible"] or answers["box"] == (0, 0, 0, 0):
            return
        self.found[place] = {**answers, **states}
        for index, child in enumerate(below):
            self.visit(child, (*place, index))

    def read(self, windows: list[Reference]) -> list[dict[str, Any]]:
        for index, window in enumerate(windows):
            self.visit(window, (index,))
        while self.pending:
            GLib.MainContext.default().iteration(True)
        return [
            {**widget, "window": self.found[place[:1]]["name"]}
            for place, widget in sorted(self.found.items())
        ]


def main() -> None:
    bus = connect()
    for _ in sys.stdin:
        windows = [window for app in children(bus, REGISTRY) for window in children(bus, app)]
        print(json.dumps(Reading(bus).read(windows)), flush=True)


main()
