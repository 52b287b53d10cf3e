"""What the local servers share: a folder of their own, a port, a log and a supervised start."""

import itertools
import random
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from beltline.errors import BeltlineError
from beltline.infra.supervisor import Supervisor, tethered
from beltline.schemas.services import LOOPBACK

TEMPLATES = Path(__file__).with_name("templates")
# Below the ports that Linux gives to outgoing connections, so that none of those takes a
# server's port while it restarts.
PORTS = range(20_000, 32_768)
START_TIMEOUT_S = 300  # recovery after a kill reads the unflushed data
START_ATTEMPTS = 3  # the server of a run that was killed may still be on its way out
TAIL_LINES = 20

_offers = itertools.cycle(random.SystemRandom().sample(PORTS, len(PORTS)))


@contextmanager
def claimed(name: str, folder: Path) -> Iterator[Path]:
    """Create `folder` and keep other runs out of it. Yields its absolute path."""
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / "lock", blocking=False, thread_local=False))
        except Timeout:
            raise BeltlineError(
                f"{folder} is in use: another Beltline runs {name} there. "
                "Stop that one, or choose another folder."
            ) from None
        except OSError as error:
            raise BeltlineError(f"Cannot keep {name}'s data in {folder}: {error}") from error
        yield folder.resolve()


def free_ports(count: int) -> list[int]:
    """Never one that was offered lately: services that start together have not bound theirs yet."""
    ports = []
    for port in itertools.islice(_offers, 100):
        with socket.socket() as probe, suppress(OSError):
            probe.bind((LOOPBACK, port))
            ports.append(port)
        if len(ports) == count:
            return ports
    raise BeltlineError(f"Found no free port on {LOOPBACK} from {PORTS[0]} to {PORTS[-1]}.")


def run_step(purpose: str, argv: Sequence[str | Path], **popen: Any) -> str:
    """Run a command to its end and return what it printed."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **popen}
    try:
        with tethered(argv, **options) as process:
            output: str = process.communicate()[0].decode(errors="replace")
    except OSError as error:
        raise BeltlineError(f"Cannot {purpose}: {error}") from error
    if process.returncode:
        raise BeltlineError(
            f"Cannot {purpose} (exit status {process.returncode}):\n{_tail(output)}"
        )
    return output


@contextmanager
def serving(
    name: str, argv: Sequence[str | Path], folder: Path, ready: Callable[[], bool], **options: Any
) -> Iterator[None]:
    """Keep a server running. The block begins once it is `ready`."""
    log_file = folder / "server.log"
    with suppress(FileNotFoundError):
        log_file.replace(folder / "previous.log")
    with log_file.open("ab") as output, Supervisor() as supervisor:
        server = supervisor.start(name, argv, stdout=output, stderr=output, **options)
        deadline_s = time.monotonic() + START_TIMEOUT_S
        while not ready():
            if server.deaths >= START_ATTEMPTS or time.monotonic() > deadline_s:
                tail = _tail(log_file.read_text(errors="replace"))
                raise BeltlineError(f"{name} did not start. {log_file} ends with:\n{tail}")
            time.sleep(0.05)
        yield


def _tail(text: str) -> str:
    """The last lines, without the Java stack frames that would crowd out the cause."""
    lines = [line for line in text.splitlines() if not line.startswith("\tat ")]
    return "\n".join(lines[-TAIL_LINES:])
