"""Tells a webhook of each alert that is raised or cleared: in order, and at least once."""

import asyncio
import json
import logging
import os
import time
from datetime import datetime
from typing import Any

import aiohttp

from beltline.schemas.plant import Plant
from beltline.store.database import Connection, sql

log = logging.getLogger(__name__)

TIMEOUT_S = 5
RETRY_S = 30


class Webhook:
    def __init__(self, plant: Plant) -> None:
        self._plant = plant
        self._url = os.environ.get("BELTLINE_WEBHOOK") or plant.alerts.webhook
        self._retry_at_s = 0.0

    def send_news(self, connection: Connection) -> None:
        if time.monotonic() < self._retry_at_s:
            return
        for news in connection.execute(sql("unsent_alerts")).fetchall():
            if self._url and (fault := asyncio.run(self._post(news))):
                log.warning("The webhook failed (%s). Trying again in %d s.", fault, RETRY_S)
                self._retry_at_s = time.monotonic() + RETRY_S
                return
            connection.execute("UPDATE alerts SET sent = %(state)s WHERE id = %(id)s", news)

    async def _post(self, news: dict[str, Any]) -> str | None:
        """What went wrong, in words that never hold the address, which may be a secret."""
        plant = self._plant
        text = f"{plant.name}: {news['state']}, {news['subject']}: {news['message']}"
        body = {"format": 1, "plant": plant.name, "simulated": plant.simulated, "text": text} | news
        try:
            async with aiohttp.request(
                "POST",
                str(self._url),
                data=json.dumps(body, default=datetime.isoformat),
                headers={"Content-Type": "application/json"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(TIMEOUT_S),
            ) as response:
                return None if response.status < 300 else f"status {response.status}"
        except (aiohttp.ClientError, TimeoutError) as error:
            return type(error).__name__
