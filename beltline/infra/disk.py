"""The disk under a plant's data folder."""

import shutil
from pathlib import Path

from beltline.schemas.plant import Plant

LOW_BYTES = 10**9
FULL_BYTES = 10**8


def affordable_gb(plant: Plant) -> float:
    """The strips' limit on a local Kafka, unless the plant file sets one: at most half the room."""
    kept = sum(log.stat().st_size for log in plant.data.glob("kafka/data/*.strips-*/*.log"))
    return max(1, min(plant.services.strips_disk_gb, (_free_bytes(plant.data) + kept) // 2e9))


def disk_warning(plant: Plant, least_bytes: int = LOW_BYTES) -> str | None:
    if (free := _free_bytes(plant.data)) >= least_bytes:
        return None
    return (
        f"The disk of {plant.data} is {'full' if free < FULL_BYTES else 'nearly full'}: "
        f"{free / 1e6:.0f} MB are free. Kafka and the database cannot write to a full disk. "
        "Free some space, lower `services.strips_disk_gb`, or set `retention.objects_days`."
    )


def _free_bytes(folder: Path) -> int:
    return shutil.disk_usage(next(filter(Path.exists, [folder, *folder.parents]))).free
