"""A real PostgreSQL on this machine, with TimescaleDB loaded if that server has it."""

import logging
import os
import pwd
import re
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from platformdirs import site_cache_path
from psycopg import pq
from psycopg.conninfo import make_conninfo

from beltline.errors import BeltlineError
from beltline.infra.programs import cache_folder, from_conda_forge
from beltline.infra.service import claimed, free_ports, run_step, serving
from beltline.schemas.services import LOOPBACK

log = logging.getLogger(__name__)

OLDEST_VERSION = 14
INSTALLED_VERSION = 17
USER = "beltline"
# Distributions keep the server's programs off PATH.
SYSTEM_SERVERS = ["usr/lib/postgresql/*/bin/postgres", "usr/pgsql-*/bin/postgres"]
SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "timezone": "UTC",
    "jit": "off",  # compiling takes longer than our queries
    "log_checkpoints": "off",
    "client_connection_check_interval": "1s",  # a long query must not outlive a killed plant
}
TIMESCALEDB = {"shared_preload_libraries": "timescaledb", "timescaledb.telemetry_level": "off"}


@contextmanager
def local_postgres(folder: Path, server: Path | None = None) -> Iterator[str]:
    """Run a server that keeps its data in `folder`. Yields a conninfo that holds no password.

    `server` is the `postgres` program to use in place of the one that would be found.
    """
    with claimed("PostgreSQL", folder) as folder, ExitStack() as stack:
        cluster, passfile = folder / "cluster", folder / "passfile"
        data = cluster / "data"
        account = _account(cluster)
        server = server or find_server(_version_of(data), account)
        inside, access = stack.enter_context(_opened(cluster, account))
        if not data.exists():
            _create(server, inside, passfile, access)
        if not passfile.exists():
            raise BeltlineError(f"{passfile}, the database's password, is missing. Restore it.")
        passfile.chmod(0o600)  # libpq ignores it otherwise, as after a careless copy
        _forget_dead_server(data)

        (port,) = free_ports(1)
        settings = {"port": str(port), **SETTINGS}
        if _has_timescaledb(server, inside / "data", access):
            settings |= TIMESCALEDB
        argv: list[str | Path] = [server, "-D", inside / "data"]
        argv += [f"--{name}={value}" for name, value in settings.items()]
        conninfo = make_conninfo(
            host=LOOPBACK, port=port, user=USER, dbname="postgres", passfile=str(passfile)
        )

        def ready() -> bool:
            return pq.PGconn.ping(conninfo.encode()) == pq.Ping.OK

        log.info("Starting PostgreSQL on %s:%d.", LOOPBACK, port)
        # On SIGTERM it would wait for every client to leave.
        with serving("PostgreSQL", argv, folder, ready, stop_signal=signal.SIGINT, **access):
            yield conninfo


def find_server(version: int | None, account: dict[str, Any]) -> Path:
    """A `postgres` that `account` can run: of this major version or, for new data, any recent."""
    system = [path for pattern in SYSTEM_SERVERS for path in Path("/").glob(pattern)]
    for found in filter(None, [shutil.which("postgres"), *sorted(system, reverse=True)]):
        server = Path(found).resolve()
        with suppress(BeltlineError):
            banner = run_step("run PostgreSQL", [server, "--version"], cwd="/", **account)
            major = int(match[1]) if (match := re.search(r"\(PostgreSQL\) (\d+)", banner)) else 0
            if major == version or (version is None and major >= OLDEST_VERSION):
                return server
    # Root's own cache is closed to the account.
    cache = site_cache_path("beltline") if account else cache_folder()
    return from_conda_forge({"postgresql": version or INSTALLED_VERSION}, cache) / "postgres"


def _version_of(data: Path) -> int | None:
    try:
        return int((data / "PG_VERSION").read_text()) if data.exists() else None
    except (OSError, ValueError) as error:
        raise BeltlineError(f"Cannot tell which PostgreSQL wrote {data}: {error}") from error


def _account(cluster: Path) -> dict[str, Any]:
    """The `Popen` options that give up root, as which PostgreSQL refuses to run."""
    if os.geteuid() != 0:
        return {}
    if cluster.exists() and (owner := cluster.stat()).st_uid != 0:
        return {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
    try:
        user = pwd.getpwnam("postgres")
    except KeyError:
        user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


@contextmanager
def _opened(cluster: Path, account: dict[str, Any]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A path by which `account` reaches `cluster`, and the `Popen` options that make it hold.

    The folders above may be root's alone. An inherited descriptor leads past them, to this one
    folder, and no permissions need to change.
    """
    cluster.mkdir(mode=0o700, exist_ok=True)
    if not account:
        yield cluster, {"cwd": "/"}
        return
    if cluster.stat().st_uid == 0:  # new, or copied here by root
        for path in [*cluster.rglob("*"), cluster]:
            os.lchown(path, account["user"], account["group"])
    descriptor = os.open(cluster, os.O_RDONLY)
    try:
        yield Path(f"/proc/self/fd/{descriptor}"), {"cwd": "/", "pass_fds": [descriptor], **account}
    finally:
        os.close(descriptor)


def _create(server: Path, cluster: Path, passfile: Path, access: dict[str, Any]) -> None:
    """Make the data directory under another name, so that one cut short is never opened."""
    log.info("Creating a database in %s.", passfile.parent)
    password = secrets.token_urlsafe(24)
    passfile.touch(mode=0o600)
    passfile.write_text(f"{LOOPBACK}:*:*:{USER}:{password}\n")
    partial, password_file = cluster / "partial", cluster / "password"
    shutil.rmtree(partial, ignore_errors=True)
    password_file.write_text(password)
    password_file.chmod(0o644)  # for the account; the folder keeps all others out
    options = [f"--username={USER}", f"--pwfile={password_file}", "--auth=scram-sha-256"]
    options += ["--encoding=UTF8", "--locale=C", f"--pgdata={partial}"]
    try:
        run_step("create the database", [server.with_name("initdb"), *options], **access)
    finally:
        password_file.unlink()
    partial.rename(cluster / "data")


def _forget_dead_server(data: Path) -> None:
    """PostgreSQL takes any process with its old pid, even a zombie, for a running server."""
    pid_file = data / "postmaster.pid"
    with suppress(FileNotFoundError, IndexError, ValueError, psutil.Error):
        if Path(psutil.Process(int(pid_file.read_text().split()[0])).cwd()) == data:
            return
    pid_file.unlink(missing_ok=True)


def _has_timescaledb(server: Path, data: Path, access: dict[str, Any]) -> bool:
    """Asked for a computed setting, the server loads its libraries, answers and stops."""
    preload = "--shared_preload_libraries=timescaledb"
    try:
        run_step(
            "load TimescaleDB", [server, "-C", "data_checksums", "-D", data, preload], **access
        )
    except BeltlineError:
        return False
    return True
