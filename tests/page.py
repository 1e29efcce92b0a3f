"""A stand-in for the browser: it sends a view requests and keeps the frames that come back."""

import json
import time
from uuid import uuid4

import numpy as np


def unpack(content, buffer):
    if isinstance(content, list):
        return [unpack(item, buffer) for item in content]
    if not isinstance(content, dict):
        return content
    for key, kind in (("$floats", np.float64), ("$bytes", np.uint8)):
        if key in content:
            return np.frombuffer(buffer, kind, content[key][1], content[key][0])
    return {key: unpack(value, buffer) for key, value in content.items()}


class Page:
    def __init__(self, view):
        self.view, self.frames, self.parts = view, [], {}
        view.send = self._take
        self.command("refresh")

    def _take(self, content, buffers):
        frame = unpack(json.loads(json.dumps(content, allow_nan=False)), buffers[0])
        frame["error"] = frame["refusal"] or frame["failure"]  # as the page shows it
        self.parts = self.parts | frame["parts"]
        self.frames.append(frame)

    def ask(self, kind, buffers=(), **request):
        """The refusal, or None."""
        self.view._receive(
            None, {"ticket": str(uuid4()), "request": {"kind": kind, **request}}, buffers
        )
        return next(frame for frame in reversed(self.frames) if frame["ticket"])["error"]

    def command(self, name):
        return self.ask("command", name=name)

    def set(self, name, value, live=False):
        return self.ask("set", id=self.field(name)["id"], value=value, live=live)

    def configure(self, name, what, *text):
        return self.ask("configure", id=self.field(name)["id"], what=what, text=list(text))

    def tables(self):
        return [part for part in self.parts.values() if part and "groups" in part]

    def row(self, name):
        return next(
            row for table in self.tables() for row in table["groups"] if row["name"] == name
        )

    def field(self, name):
        rows = [row for table in self.tables() for row in table["groups"]]
        controls = [c for row in rows for c in row["fields"] + row["more"] + row["menus"] if c]
        controls += [menu for table in self.tables() for menu in table["menus"]]
        return next(control for control in controls if control["name"] == name)

    def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.frames[-1]["error"]
            time.sleep(0.002)

    def finished_job(self, seconds=60):
        self.until(lambda: not self.parts["toolbar"]["job"]["running"], seconds)
        return self.parts["toolbar"]["job"]
