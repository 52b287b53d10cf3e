"""Install the programs that a machine lacks, once, into a cache."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from beltline.errors import BeltlineError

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


def from_conda_forge(package: str, version: int, cache: Path) -> Path:
    """The prefix that holds this major version of a package."""

    def install(prefix: Path) -> None:
        log.info("Installing %s %d from conda-forge into %s (once).", package, version, prefix)
        # In a thread, because the caller's may be running an event loop already.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _install(f"{package} {version}.*", prefix)).result()

    return cached(cache / f"{package}-{version}", install)


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    downloads = cache_folder() / "downloads"
    try:
        records = await rattler.solve(
            ["conda-forge"],
            [spec],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages")
    except Exception as error:  # rattler's errors have no narrower base
        raise BeltlineError(
            f"Cannot install {spec} from conda-forge: {error}\n"
            "Check the network, or install it with this system's package manager."
        ) from error
