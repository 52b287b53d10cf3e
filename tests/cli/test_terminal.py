import subprocess
import sys

from click.testing import CliRunner

from beltline.cli import main

BUSY_COMMAND = """
import logging
from beltline.cli import main

main(["init", "plant"], standalone_mode=False)
from tqdm import tqdm
list(tqdm(range(3)))
logging.getLogger("beltline.part").warning("Mind this.")
"""


def test_a_log_gets_plain_warnings_and_no_progress_bars(tmp_path, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    argv = [sys.executable, "-c", BUSY_COMMAND]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stderr.splitlines()[1:] == ["Warning: Mind this."]


def test_the_help_cuts_no_summary_short():
    commands = CliRunner().invoke(main, ["--help"], terminal_width=78).output.split("Commands:")[1]
    assert "..." not in commands
