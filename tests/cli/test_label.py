"""`hbbp label`, driven through a real terminal."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import hbbp
from hbbp._cli import sheets

termios = pytest.importorskip("termios")
pytestmark = pytest.mark.unsanitized

LOG = [
    "=1+1 mortgage",
    'a "fern", repotted',
    "\x1b[31mred card",
    "où est la banque",
    "sing",
    "dance",
]
# Makes the terminal the process's own, so that Ctrl-C is a signal too.
PROGRAM = """
import fcntl, termios, hbbp._cli
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
hbbp._cli.main("label bot.hbbp log.txt -o new.csv".split())
"""


class Terminal:
    def __init__(self):
        self.own, self.theirs = os.openpty()
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], self.theirs)
        command = [sys.executable, "-c", PROGRAM]
        self.process = subprocess.Popen(command, start_new_session=True, **streams)
        self.screen = self.unread = ""

    def expect(self, text):
        """What was printed up to the text."""
        while text not in self.unread:
            assert select.select([self.own], [], [], 60)[0], self.screen
            block = os.read(self.own, 65536).decode()
            self.screen, self.unread = self.screen + block, self.unread + block
        before, _, self.unread = self.unread.partition(text)
        return before

    def row(self):
        """The next row's text and first guess."""
        return re.findall(r"\x1b\[1m(.*?)\x1b\[0m\r\n.*\n  \[1\] (\S+)", self.expect(" saved)"))[-1]

    def press(self, key):
        """Keys that are typed before the program waits for one are dropped."""
        deadline = time.monotonic() + 60
        while termios.tcgetattr(self.theirs)[3] & termios.ICANON and time.monotonic() < deadline:
            time.sleep(0.005)
        os.write(self.own, key.encode())

    def name(self, name):
        self.press("n")
        self.expect("goes back): ")
        os.write(self.own, f"{name}\r".encode())


@pytest.fixture
def start(bot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    bot.save("bot.hbbp")
    Path("log.txt").write_text("\n".join(LOG), "utf-8")
    started = []
    yield lambda: started.append(Terminal()) or started[-1]
    for terminal in started:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.own)
        os.close(terminal.theirs)


def saved():
    texts, labels = hbbp.read_examples("new.csv")
    return [
        (text.replace("\x1b", r"\x1b"), label) for text, label in zip(texts, labels, strict=True)
    ]


def test_each_key_is_saved_at_once_and_a_kill_loses_nothing(start):
    terminal = start()
    first = terminal.row()
    terminal.press("1")
    second, _ = terminal.row()
    assert saved() == [first]
    for key in "os":
        terminal.press(key)
        terminal.row()
    for _ in "os":
        terminal.press("u")
        again, _ = terminal.row()
    assert (again, saved()) == (second, [first])
    terminal.name("mortgage")
    third, _ = terminal.row()
    for key in "qy":
        terminal.name("Mortgages")
        terminal.expect("Did you mean mortgage?")
        terminal.press(key)
        assert (terminal.row()[0] == third) == (key == "q")
    terminal.process.send_signal(signal.SIGKILL)
    terminal.process.wait()
    assert saved() == [first, (second, "mortgage"), (third, "mortgage")]

    resumed = start()
    for _ in range(3):
        resumed.row()
        resumed.press("o")
    resumed.expect("Added 3 rows")
    assert resumed.process.wait(60) == 0
    assert sorted(hbbp.read_examples("new.csv")[0]) == sorted(LOG)
    assert "\x1b[31mred" not in terminal.screen + resumed.screen


def test_ctrl_c_leaves_the_labels_and_the_terminal_whole(start):
    terminal = start()
    text, _ = terminal.row()
    terminal.press("o")
    terminal.row()
    terminal.press("\x03")
    terminal.expect("Added 1 row")
    assert terminal.process.wait(60) == 0
    assert saved() == [(text, "oos")]
    assert termios.tcgetattr(terminal.theirs)[3] & termios.ECHO


def test_someone_elses_file_is_left_alone(start):
    Path("new.csv").write_text("name,phone\n")
    terminal = start()
    terminal.expect("choose another name")
    assert (terminal.process.wait(60), Path("new.csv").read_text()) == (2, "name,phone\n")


def test_the_journal_shares_its_file_with_an_editor(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("text,label,apostrophe_added_to\nmine,a,")
    journal = sheets.Journal(path)
    journal.append("-5", "@b")
    with path.open("a") as file:
        file.write("later,c,\n")
    assert not journal.undo()
    assert tuple(hbbp.read_examples(path)) == (["mine", "-5", "later"], ["a", "@b", "c"])
