"""The plant file's tables for plant IT. Passwords come from the environment."""

import os
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from beltline.errors import InputError
from beltline.schemas.settings import PlantPath, Positive, Settings

LOOPBACK = "127.0.0.1"


class KafkaSecurity(Settings):
    tls: bool = True
    ca_file: PlantPath | None = None  # else the system's authorities
    certificate_file: PlantPath | None = None  # ours, for a broker that asks for one
    key_file: PlantPath | None = None
    user: str | None = None  # turns SASL on
    mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = "SCRAM-SHA-512"


class Services(Settings):
    """Without an address, `beltline up` starts the service on this machine."""

    kafka: str | None = None
    kafka_security: KafkaSecurity | None = None
    database: str | None = Field(default=None, repr=False)
    topic_prefix: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]{1,100}$")] = "beltline"
    partitions: Annotated[int, Field(ge=1, le=1000)] = 8
    strips_disk_gb: Annotated[float, Field(ge=1)] = 20
    workers: Annotated[int, Field(ge=1, le=256)] = 1


class Page(Settings):
    host: str = LOOPBACK  # any other needs a login
    port: Annotated[int, Field(ge=1, le=65535)] = 8050

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}/"


class Retention(Settings):
    objects_days: Positive | None = None  # without it, object rows are kept for good


def secret(variable: str, purpose: str) -> str:
    if not (value := os.environ.get(variable)):
        raise InputError(f"{purpose} Put it in the environment variable {variable}.")
    return value
