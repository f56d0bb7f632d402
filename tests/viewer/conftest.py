"""The real viewer on a virtual display, driven by real X events.

A test sees what a user would: the window's title, its pixels and the terminal. It waits for states
and never for a length of time, so a busy machine only makes it slower.
"""

import dataclasses
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

PATIENCE = 120 if os.environ.get("CI") == "true" else 30  # seconds
CARET = (143, 240, 228)
PAPER = (9, 12, 19)
INK = (246, 243, 234)


def wait_for(observe, accept=bool, what="the window"):
    """Returns the first observation that is accepted."""
    deadline = time.monotonic() + PATIENCE
    while not accept(seen := observe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}; last seen: {seen!r}"
        time.sleep(0.03)
    return seen


@contextmanager
def virtual_display(*options):
    """Yields the name of a new X display."""
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-noreset", *options]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        try:
            with os.fdopen(reader) as pipe:
                number = pipe.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()


@dataclasses.dataclass
class Square:
    x: int
    y: int
    side: int

    def at(self, across, down):
        """The window's pixel for shares of the square."""
        return round(self.x + across * self.side), round(self.y + down * self.side)

    def crop(self, pixels):
        return pixels[self.y : self.y + self.side, self.x : self.x + self.side]


class Window:
    """A running viewer. Positions are in the window's pixels."""

    wait_for = staticmethod(wait_for)

    def __init__(self, process, display):
        self.process = process
        self.display = display
        self.id = wait_for(self._find, what="the first frame")
        self.xdotool("windowfocus", "--sync", self.id)

    def _find(self):
        self._require_running()
        return self.xdotool("search", "--all", "--pid", self.process.pid, "--name", " - digitlab$")

    def _require_running(self):
        assert self.process.poll() is None, f"the viewer ended: {self.process.stderr.read()}"

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        environment = os.environ | {"DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        return subprocess.run(command, env=environment, capture_output=True).stdout.decode().strip()

    def title(self):
        self._require_running()
        return self.xdotool("getwindowname", self.id).removesuffix(" - digitlab")

    def wait_for_title(self, pattern):
        """Waits until a regular expression matches the whole title, and returns the match."""
        title = wait_for(self.title, lambda seen: re.fullmatch(pattern, seen), pattern)
        return re.fullmatch(pattern, title)

    def geometry(self):
        lines = self.xdotool("getwindowgeometry", "--shell", self.id).splitlines()
        values = dict(line.split("=") for line in lines)
        return tuple(int(values[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))

    def pixels(self):
        """[row][column][red, green, blue]"""
        x, y, width, height = self.geometry()
        return np.asarray(ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display))

    def where(self, color):
        """Whether each pixel has exactly this colour."""
        return (self.pixels() == color).all(axis=2)

    def _move(self, point):
        return ["mousemove", "--window", self.id, *point]

    def point(self, x, y):
        self.xdotool(*self._move((x, y)))

    def point_away(self):
        self.point(2, 2)  # GLFW ignores a move to 0, 0

    def click(self, x, y, button=1, times=1):
        """Button 3 is the right one; 4 and 5 turn the wheel up and down."""
        self.xdotool(*self._move((x, y)), "click", "--repeat", times, "--delay", 0, button)

    def tap(self, x, y):
        """A click whose move and press are sure to arrive in one frame."""
        self.process.send_signal(signal.SIGSTOP)
        self.click(x, y)
        self.process.send_signal(signal.SIGCONT)

    def drag(self, points, button=1):
        """Sends all the moves at once, far faster than frames are drawn."""
        moves = [word for point in points[1:] for word in self._move(point)]
        self.xdotool(*self._move(points[0]), "mousedown", button, *moves, "mouseup", button)

    def press(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--delay", 1, text)

    def fill_in(self, text):
        """Waits for a text field to have the caret, types into it, and presses Enter."""
        wait_for(lambda: self.where(CARET).any(), what="a caret")
        self.type(text)
        self.press("Return")
        wait_for(lambda: not self.where(CARET).any(), what="the caret to go")

    def find_canvas(self):
        """The largest area of bare paper. Call it while the canvas is blank."""

        def longest_run(line):
            edges = np.flatnonzero(np.diff(np.concatenate([[0], line, [0]]))).reshape(-1, 2)
            return max(((end - start, start) for start, end in edges), default=(0, 0))

        paper = wait_for(lambda: self.where(PAPER), np.any, "the canvas")
        side, x = max(longest_run(row) for row in paper[::8])
        _, y = longest_run(paper[:, x + side // 10])
        return Square(int(x), int(y), int(side))

    def draw(self, canvas, stroke, button=1):
        """A stroke whose points are shares of the canvas."""
        self.drag([canvas.at(*point) for point in stroke], button)

    def ink(self, canvas):
        return canvas.crop(self.where(INK))

    def quit(self):
        """Closes the window with its shortcut, and returns what went to the terminal."""
        self.press("ctrl+q")
        _, errors = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0, errors
        return errors


@pytest.fixture(scope="session")
def shared_display():
    if not all(map(shutil.which, ["Xvfb", "xdotool", "xprop"])):
        yield None
        return
    with virtual_display("-screen", "0", "1600x900x24") as name:
        yield name


@pytest.fixture
def display(shared_display, environment, unavailable_here, tmp_path_factory):
    """Puts the programs on the virtual display, and returns its name."""
    if shared_display is None:
        unavailable_here("the viewer's tests need Xvfb, xdotool and xprop")
    environment.pop("WAYLAND_DISPLAY", None)
    environment["DISPLAY"] = shared_display
    environment["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp())  # for compiled shaders
    environment["ALSOFT_DRIVERS"] = "null"
    return shared_display


@pytest.fixture
def other_display(display, environment):
    """`other_display(XVFB OPTIONS...)` moves the programs to a new display."""
    with ExitStack() as stack:

        def start(*options):
            environment["DISPLAY"] = stack.enter_context(virtual_display(*options))
            return environment["DISPLAY"]

        yield start


@pytest.fixture
def viewer(digitlab, display, unavailable_here):
    """The viewer's own program, which runs to its end like `digitlab`."""
    program = dataclasses.replace(digitlab, path=digitlab.path.with_name("digitlab-viewer"))
    if not program.path.exists():
        unavailable_here(f"{program.path} is not built")
    return program


@pytest.fixture
def open_window(digitlab, viewer, other_display):
    """`open_window(ARGUMENTS...)` starts `digitlab view`, 1280 by 720 unless `size` says not."""
    with ExitStack() as stack:

        def start(*arguments, size="1280x720", **variables):
            subprocess.run(["xdotool", "mousemove", "2", "2"], env=digitlab.environment, check=True)
            sized = ["--size", size] if size else []
            process = stack.enter_context(digitlab.start("view", *sized, *arguments, **variables))
            stack.callback(process.kill)
            return Window(process, digitlab.environment["DISPLAY"])

        yield start
