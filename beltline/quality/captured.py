"""A lot that was scanned as one capture."""

import logging
import time
from datetime import datetime
from pathlib import Path

from beltline.errors import InputError
from beltline.formats.capture import open_capture
from beltline.schemas.plant import Plant
from beltline.store.database import Connection, sql

log = logging.getLogger(__name__)

WAIT_S = 60  # a worker's first strip waits for its kernels to compile


def captured_times(
    connection: Connection, plant: Plant, line: str, kind: str, path: Path
) -> tuple[datetime, datetime]:
    """The start and end of a lot of that kind which holds the capture's objects, and no others."""
    plant.scanner(line)
    run = open_capture(path).run_name()
    for waited_s in range(WAIT_S):
        if found := connection.execute(sql("run_times"), [line, run]).fetchone():
            break
        if not waited_s:
            log.info("Waiting for %s to be measured.", path)
        time.sleep(1)
    else:
        raise InputError(
            f"{line} has not measured all of {path}. Send it with `beltline send`, or if "
            "`beltline status` shows strips waiting, try again later."
        )
    delay = plant.line(line).lot_delay(kind)
    start, end = found["since"] + delay, found["until"] + delay
    if found["shared"]:
        raise InputError(
            f"{path} runs from {plant.clock(start)} to {plant.clock(end)}, and {line} has other "
            "data from that time. To mark all of it, give --start and --end. A capture with no "
            "acquisition time is dated by its file, so copy captures with `cp -p`."
        )
    return start, end
