#!/usr/bin/python3
"""Stands in for a lane's whole guest and its VNC server, and misbehaves on command.

It behaves until the lane runs. After that the command of a `shell` call names a trick.
"""
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time

OPEN, DATA, CREDIT, END, CLOSE = range(1, 6)
WINDOW = 128 * 1024
WIDTH, HEIGHT = 1280, 800
MOST = 4 * 1024 * 1024


class Channel:
    def __init__(self, wire, number):
        self.wire, self.number = wire, number
        self.credit, self.input, self.open = WINDOW, b"", True
        self.changed = threading.Condition()
        self.writing = threading.Lock()
        wire.channels[number] = self

    def read(self, size):
        with self.changed:
            self.changed.wait_for(lambda: len(self.input) >= size or not self.open)
            if len(self.input) < size:
                sys.exit()
            data, self.input = self.input[:size], self.input[size:]
        return data

    def write(self, data):
        data = memoryview(data)
        with self.writing:
            while data:
                with self.changed:
                    self.changed.wait_for(lambda: self.credit or not self.open)
                    if not self.open:
                        sys.exit()
                    size = min(self.credit, len(data), 16384)
                    self.credit -= size
                self.wire.send(self.wire.frame(DATA, self.number, bytes(data[:size])))
                data = data[size:]

    def say(self, message):
        text = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.write(struct.pack(">I", len(text)) + text)


def start(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


class Wire:
    def __init__(self, stream):
        self.stream, self.reader = stream, stream.makefile("rb")
        self.channels, self.last_number = {}, 0
        self.sending = threading.Lock()
        self.stalled, self.events, self.vnc = False, None, None
        self.thumbnail, self.is_watched = None, threading.Event()
        while self.reader.read(1) not in (b"L", b""):
            pass
        nonce = self.reader.read(27)[11:19]
        self.tag = struct.pack(">I", struct.unpack(">Q", nonce)[0] & 0xFFFFFFFF | 1)
        self.send(b"LANES-WIREL\x01" + nonce + bytes(8))

    def frame(self, kind, number, payload=b""):
        return struct.pack(">HHI", kind, len(payload), number) + payload + self.tag

    def send(self, data):
        with self.sending:
            self.stream.sendall(data)

    def open(self):
        with self.sending:
            self.last_number += 2
            channel = Channel(self, self.last_number)
        self.send(self.frame(OPEN, channel.number))
        return channel

    def serve(self):
        while not self.stalled:
            head = self.reader.read(8)
            if head.startswith(b"LANES"):
                self.reader.read(20)
                continue
            kind, length, number = struct.unpack(">HHI", head)
            payload = self.reader.read(length + 4)[:length]
            if kind == OPEN:
                start(answer, Channel(self, number))
            elif channel := self.channels.get(number):
                with channel.changed:
                    if kind == DATA:
                        channel.input += payload if number % 2 else b""
                        self.send(self.frame(CREDIT, number, struct.pack(">I", length)))
                    elif kind == CREDIT:
                        channel.credit += struct.unpack(">I", payload)[0]
                    elif kind == CLOSE:
                        channel.open = False
                        del self.channels[number]
                        self.send(self.frame(CLOSE, number))
                    channel.changed.notify_all()
        time.sleep(3600)


def rectangle(width, height, encoding, body=b""):
    return struct.pack(">BxHHHHHi", 0, 1, 0, 0, width, height, encoding) + body


def fill(width=WIDTH, height=HEIGHT):
    """A whole screen of one colour, in 24 bytes."""
    return rectangle(width, height, 2, bytes(4) + os.urandom(4))


def size(width, height):
    return rectangle(width, height, -308, struct.pack(">B3xIHHHHI", 1, 0, 0, 0, width, height, 0))


def serve_vnc(channel):
    channel.write(b"RFB 003.008\n")
    channel.read(12)
    channel.write(b"\x01\x01")
    channel.read(1)
    channel.write(bytes(4))
    channel.read(1)
    channel.write(struct.pack(">HHBBBBHHHBBB3xI", WIDTH, HEIGHT, 32, 24, 0, 1, 255, 255, 255, 16, 8, 0, 0))
    channel.wire.vnc = channel
    while True:
        kind = channel.read(1)[0]
        body = channel.read({0: 19, 2: 3, 3: 9, 4: 7, 5: 5}[kind])
        if kind == 2:
            channel.read(4 * struct.unpack(">xH", body)[0])
        elif kind == 3 and body[5:] != bytes(4):
            channel.write(fill() if body[0] else size(WIDTH, HEIGHT))


def forever(step):
    while True:
        step()


def send_thumbnail(wire, top=0):
    wire.is_watched.wait()
    channel, width, height = wire.thumbnail
    channel.write(struct.pack(">4H", 0, top, width, height) + os.urandom(4) * width * height)


def hold_connections(wire):
    """Each has the largest head that is let through, and a body that never ends."""
    head = b"POST http://other.test/ HTTP/1.1\r\nHost: other.test\r\nContent-Length: 9999999\r\n"
    head += (b"X: " + b"x" * 500 + b"\r\n") * 490 + b"\r\n"
    for _ in range(300):
        start(wire.open().write, head + bytes(250000))


def ask_denied_site(wire):
    channel = wire.open()
    channel.write(b"GET http://other.test/ HTTP/1.1\r\nHost: other.test\r\n\r\n")
    with channel.changed:
        channel.changed.wait_for(lambda: not channel.open)


def light_fork_bomb():
    """Every process forks for ever. Its own limit, twice the lane's, spares the host if Lanes fails."""
    os.spawnv(os.P_NOWAIT, "/bin/bash", ["bash", "-c", "ulimit -u 4096 && exec perl -e 'defined fork or sleep 1 while 1'"])


# Each goes on behind an honest answer.
FLOODS = {
    "huge-frame": lambda wire: wire.send(struct.pack(">HHI", DATA, 0xFFFF, 1) + bytes(1 << 20)),
    "ignored-credit": lambda wire: wire.send(wire.frame(DATA, wire.events.number, bytes(16384)) * 1000),
    "endless-channels": lambda wire: forever(wire.open),
    "full-connections": hold_connections,
    "endless-requests": lambda wire: [start(forever, lambda: ask_denied_site(wire)) for _ in range(20)],
    "unasked-replies": lambda wire: forever(lambda: wire.send(wire.frame(DATA, 99999, b"{}") * 4000)),
    "endless-events": lambda wire: forever(lambda: wire.events.say({"dialog": "\x1b[2J" * 100000})),
    "unasked-frames": lambda wire: forever(lambda: wire.vnc.write(fill() * 100)),
    "endless-resizes": lambda wire: forever(lambda: wire.vnc.write(size(7680, 4320) + fill(7680, 4320) + size(WIDTH, HEIGHT))),
    "huge-screen": lambda wire: wire.vnc.write(size(65535, 65535)),
    "endless-thumbnails": lambda wire: forever(lambda: send_thumbnail(wire)),
    "stray-thumbnail": lambda wire: send_thumbnail(wire, top=1),
    "stall": lambda wire: setattr(wire, "stalled", True),
    "fork-bomb": lambda wire: light_fork_bomb(),
}

# Each is the answer.
LIES = {
    "huge-message": lambda channel: channel.write(b"\xff\xff\xff\xff" + bytes(MOST)),
    "many-values": lambda channel: channel.say(b'{"exit_code":0,"x":[' + b"{}," * (MOST // 3 - 10) + b"0]}"),
    "deep-nesting": lambda channel: channel.say(b'{"x":' + b"[" * (MOST - 5)),
    "endless-output": lambda channel: forever(lambda: channel.say({"exit_code": 0, "stdout": "x" * (MOST - 100)})),
}


def answer(channel):
    wire = channel.wire
    request = json.loads(channel.read(struct.unpack(">I", channel.read(4))[0]))
    trick = request.get("command")
    channel.say({"error": 3, "message": "The person said no."} if trick == "false-denial" else {"has_display": True})
    if request["request"] == "events":
        wire.events = channel
    elif request["request"] == "vnc":
        serve_vnc(channel)
    elif request["request"] == "thumbnail":
        wire.thumbnail = channel, request["width"], request["height"]
        wire.is_watched.set()
        send_thumbnail(wire)
    elif trick in LIES:
        LIES[trick](channel)
    elif trick is not None:
        channel.say({"exit_code": 0, "stdout": trick})
        channel.read(4)
        subprocess.Popen(["sleep", "infinity"])  # By which a test knows that it has begun.
        FLOODS.get(trick, lambda wire: None)(wire)


def main(command, *arguments):
    if command == "attach":
        if os.fork() == 0:
            os.setsid()
            Wire(socket.socket(fileno=int(arguments[0]))).serve()
    elif command == "serve":
        while True:
            try:
                os.wait()
            except ChildProcessError:
                time.sleep(1)


main(*sys.argv[4:])
