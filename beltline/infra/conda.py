"""`python -m beltline.infra.conda PREFIX SPEC...` installs packages from conda-forge.

It is a process of its own so that it has its own umask and event loop, and stops on Ctrl-C.
"""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler


async def install(prefix: Path, specs: list[str]) -> None:
    with TemporaryDirectory(dir=prefix) as downloads:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=Path(downloads, "packages"))


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors have no narrower base
        print(f"{error}\nCheck the network, or install these with the system's package manager.")
        sys.exit(1)
