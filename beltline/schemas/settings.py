"""What every table of the plant file has in common."""

import os
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationInfo


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _beside_its_file(path: Path, info: ValidationInfo) -> Path:
    written = str(path)
    if re.search(r"[\x00-\x1f]", written):
        raise ValueError(f"in {written!r}, TOML took a backslash for an escape. Write it with /")
    if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|\\", written):
        raise ValueError(f"{written} is a place on Windows. Give the path that it has here")
    folder: Path = (info.context or {}).get("folder", Path())
    # Unlike Path's, this expanduser leaves a name such as ~old alone.
    return (folder / os.path.expanduser(written.replace("\\", "/"))).absolute()  # noqa: PTH111


Name = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]+$")]
PlantPath = Annotated[Path, AfterValidator(_beside_its_file)]
Positive = Annotated[float, Field(gt=0)]
