"""Reads a program's widgets from the accessibility bus, as a screen reader would.

For each line on standard input it prints one line: a JSON list of the widgets that are shown.
A line that holds a widget's "id" first presses that widget.
"""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gi.repository import Gio, GLib

Reference = tuple[str, str]
Place = tuple[int, ...]  # the index of a widget and of each of its ancestors

REGISTRY: Reference = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
STATES = {"checked": 4, "focused": 12, "sensitive": 24, "visible": 30}
PLAIN = 1 << STATES["visible"] | 1 << STATES["sensitive"]
ACCESSIBLE = "org.a11y.atspi.Accessible"
LEAVES = {"image", "label", "separator", "scroll bar"}
ONLY_LAYOUT = {"filler", "generic", "panel"}


def items(array: GLib.Variant) -> list[GLib.Variant]:
    return [array.get_child_value(index) for index in range(array.n_children())]


# Each is a method, its arguments, and how to read its answer. Variant.unpack() is far slower.
QUESTIONS: dict[str, tuple[str, GLib.Variant | None, Callable[[GLib.Variant], Any]]] = {
    "name": (
        "org.freedesktop.DBus.Properties.Get",
        GLib.Variant("(ss)", (ACCESSIBLE, "Name")),
        lambda answer: answer.get_variant().get_string(),
    ),
    "role": (f"{ACCESSIBLE}.GetRoleName", None, lambda answer: answer.get_string()),
    "states": (f"{ACCESSIBLE}.GetState", None, lambda bits: bits.get_child_value(0).get_uint32()),
    "shortcut": (
        f"{ACCESSIBLE}.GetAttributes",
        None,
        lambda answer: answer.unpack().get("keyshortcuts"),
    ),
    "children": (
        f"{ACCESSIBLE}.GetChildren",
        None,
        lambda answer: [tuple(part.get_string() for part in items(one)) for one in items(answer)],
    ),
    "box": (
        "org.a11y.atspi.Component.GetExtents",
        GLib.Variant("(u)", (1,)),  # in its window
        lambda answer: [side.get_int32() for side in items(answer)],
    ),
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

    roles: dict[Reference, str] = {}  # A widget keeps its role, and no other gets its path.

    def __init__(self, bus: Gio.DBusConnection) -> None:
        self.bus = bus
        self.pending = 0
        self.found: dict[Place, dict[str, Any]] = {}

    def ask(self, widget: Reference, keys: list[str], then: Callable[[dict[str, Any]], None]) -> None:
        answers: dict[str, Any] = {}

        def on_answer(bus: Gio.DBusConnection, result: Gio.AsyncResult, key: str) -> None:
            self.pending -= 1
            try:
                answers[key] = QUESTIONS[key][2](bus.call_finish(result).get_child_value(0))
            except GLib.Error:
                answers[key] = None  # It has gone, or is a page of a stack, which has no box.
            if len(answers) == len(keys):
                then(answers)

        for key in keys:
            method, arguments, _ = QUESTIONS[key]
            interface, _, name = method.rpartition(".")
            self.pending += 1
            self.bus.call(
                *widget, interface, name, arguments, None, NO_FLAGS, PATIENCE, None, on_answer, key
            )

    def visit(self, widget: Reference, place: Place) -> None:
        def on_role(answers: dict[str, Any]) -> None:
            self.roles[widget] = answers["role"]
            self.visit(widget, place)

        if widget not in self.roles:
            self.ask(widget, ["role"], on_role)
            return
        role = self.roles[widget]
        known = {"role": role, "id": " ".join(widget)}
        if role in LEAVES:
            keys = ["name", "box"]
        elif role == "menu item":
            keys = ["name", "box", "states", "shortcut"]
        elif role in ONLY_LAYOUT and len(place) > 1:
            keys = ["box", "children"]
        else:
            keys = ["name", "box", "states", "children"]
        self.ask(widget, keys, lambda answers: self.record(place, {**answers, **known}))

    def record(self, place: Place, answers: dict[str, Any]) -> None:
        bits = answers.pop("states", PLAIN) or 0
        states = {state: bool(bits >> bit & 1) for state, bit in STATES.items()}
        below = answers.pop("children", None) or []
        if not states["visible"] or answers["box"] == [0, 0, 0, 0]:
            return
        self.found[place] = {**answers, **states, "name": answers.get("name") or ""}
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
    for line in sys.stdin:
        if line.strip():
            first = GLib.Variant("(i)", (0,))
            action = ("org.a11y.atspi.Action", "DoAction", first, None, NO_FLAGS, PATIENCE)
            with suppress(GLib.Error):  # It has just gone.
                bus.call_sync(*line.split(), *action)
        windows = [window for app in children(bus, REGISTRY) for window in children(bus, app)]
        print(json.dumps(Reading(bus).read(windows)), flush=True)


main()
