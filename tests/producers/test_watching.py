import os
import threading
from pathlib import Path

import pytest

from beltline.formats.spectra import read_raman
from beltline.producers import watching
from tests.formats.test_spectra import export


class Probe:
    """A sender that is its own publisher."""

    line = "probe"

    def __init__(self):
        self.publisher, self.sent, self.letters = self, [], []
        self.reject = self.letters.append

    def flush(self):
        pass

    def wants(self, name):
        return True

    def files_of(self, path):
        return (path,)

    def send(self, path):
        read_raman(path)
        self.sent.append(path.name)


class Looks(threading.Event):
    """Stops a watcher after four looks, without the waits between them."""

    left = 4

    def wait(self, timeout=None):
        self.left -= 1
        if not self.left:
            self.set()


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox" / "monday").mkdir(parents=True)
    return tmp_path / "inbox"


@pytest.fixture
def watch(tmp_path, inbox, monkeypatch):
    monkeypatch.setattr(watching, "SETTLE_S", 0)

    def start():
        probe = Probe()
        watching.Watcher(inbox, tmp_path / "sent.jsonl", probe).run(Looks())
        return probe

    return start


def test_each_file_is_sent_once_until_it_changes_and_a_bad_one_is_reported_once(inbox, watch):
    files = {"a.txt": export(), "monday/b.csv": export("{x};{y}"), "c.txt": "Dear all,"}
    for name, text in (files | {"d.txt.part": export(), "~$a.txt": "lock"}).items():
        (inbox / name).write_text(text, "utf-16")
    probe = watch()
    assert (sorted(probe.sent), len(probe.letters)) == (["a.txt", "b.csv"], 1)
    assert not watch().sent
    (inbox / "a.txt").write_text(export())
    assert watch().sent == ["a.txt"]
    assert all((inbox / name).exists() for name in files)


def test_a_locked_subfolder_does_not_stop_the_rest(inbox, watch, monkeypatch, caplog):
    def scandir(path, real=os.scandir):
        if Path(path).name == "monday":
            raise PermissionError
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    (inbox / "a.txt").write_text(export())
    assert watch().sent == ["a.txt"]
    assert caplog.text.count("monday is not watched") == 1
