"""Makes a conda environment without micromamba. Usage: FOLDER CHANNEL PACKAGE..."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def create(folder: str, channel: str, *packages: str) -> None:
    records = await solve([channel], packages, virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(*sys.argv[1:]))
