"""Install the programs that a machine lacks, once, into a cache."""

import logging
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from beltline.errors import BeltlineError
from beltline.infra.service import run_step

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return user_cache_path("beltline")


def cached(folder: Path, fill: Callable[[Path], None]) -> Path:
    """`folder`, filled by the first run that needs it. An interrupted filling starts afresh."""
    complete = folder / ".complete"
    if complete.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not complete.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                complete.touch()
    except OSError as error:
        raise BeltlineError(f"Cannot install into {folder}: {error}") from error
    return folder


def from_conda_forge(versions: dict[str, int], cache: Path) -> Path:
    """The `bin` folder that holds these major versions of packages, for any account to run."""
    names = [f"{package}-{version}" for package, version in versions.items()]
    specs = [f"{package} {version}.*" for package, version in versions.items()]

    def install(prefix: Path) -> None:
        wanted = " and ".join(names)
        log.info("Installing %s from conda-forge into %s (once).", wanted, prefix)
        for folder in (cache, prefix):
            folder.chmod(0o755)
        argv: list[str | Path] = [sys.executable, "-m", "beltline.infra.conda", prefix, *specs]
        run_step(f"install {wanted}", argv, umask=0o022, stderr=None)  # its progress bars show

    return cached(cache / "-".join(names), install) / "bin"
