"""The plant file's tables for plant IT. Passwords come from the environment."""

import os
from ipaddress import ip_address
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from beltline.errors import InputError
from beltline.schemas.settings import PlantPath, Settings

LOOPBACK = "127.0.0.1"
PAGE_PASSWORD = "BELTLINE_PAGE_PASSWORD"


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
    user: Annotated[str, StringConstraints(pattern=r"^[^:]+$")] = "beltline"
    certificate_file: PlantPath | None = None  # turns HTTPS on
    key_file: PlantPath | None = None

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.certificate_file else 'http'}://{host}:{self.port}/"

    def password(self) -> str | None:
        """None only on loopback."""
        if is_loopback(self.host):
            return os.environ.get(PAGE_PASSWORD) or None
        return secret(PAGE_PASSWORD, f"With page.host = {self.host!r}, the page needs a password.")


class Retention(Settings):
    objects_days: Annotated[float, Field(gt=0, le=36_500)] | None = None  # else kept for good


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def secret(variable: str, purpose: str) -> str:
    if not (value := os.environ.get(variable)):
        raise InputError(f"{purpose} Put it in the environment variable {variable}.")
    return value
