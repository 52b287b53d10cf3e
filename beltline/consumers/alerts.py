"""The alerts role: it judges lots, raises and clears alerts, and tells the webhook."""

import logging
import threading
import time
from contextlib import ExitStack
from datetime import UTC, datetime

from beltline.bus.progress import lag
from beltline.bus.topics import Bus
from beltline.consumers.webhook import Webhook
from beltline.errors import BeltlineError
from beltline.quality.alerts import Watch
from beltline.quality.lots import judge_due_lots
from beltline.quality.models import register_models
from beltline.schemas.plant import Plant
from beltline.store.database import connect, sql
from beltline.store.plant import prepare
from beltline.store.sums import BUCKET_S, Sums, bucket_of

log = logging.getLogger(__name__)

LOOK_EVERY_S = 2
MODELS_EVERY_S = 60  # a model file may be replaced while this role runs
BACKLOG = Sums("backlog", labels=("topic",), sums=("samples", "waiting"))


def run(plant: Plant, stop: threading.Event) -> None:
    watch, webhook = Watch(plant.alerts), Webhook(plant)
    with connect(plant.services.database) as connection, ExitStack() as stack:
        prepare(connection, plant)
        connection.execute("UPDATE plant SET started_at = now()")
        connection.execute(sql("reopen_unspecified"))
        connection.execute("SET jit = off")  # compiling takes longer than these queries
        # Apart, because a Kafka that is down takes long to say so.
        stack.callback((done := threading.Event()).set)
        threading.Thread(target=_sample_backlog, args=(plant, done), daemon=True).start()
        models_due_s = 0.0
        while not stop.is_set():
            if time.monotonic() >= models_due_s:
                register_models(connection, plant)
                models_due_s = time.monotonic() + MODELS_EVERY_S
            watch.look(connection, time.monotonic())
            webhook.send_news(connection)
            judge_due_lots(connection, plant)
            connection.execute(sql("prune_arrivals"))
            stop.wait(LOOK_EVERY_S)


def _sample_backlog(plant: Plant, stop: threading.Event) -> None:
    while not stop.wait(BUCKET_S - time.time() % BUCKET_S):
        try:
            waiting = lag(Bus.of(plant.services))
            sample = {"bucket": bucket_of(datetime.now(UTC)), "samples": 1}
            rows = [sample | {"topic": name, "waiting": count} for name, count in waiting.items()]
            with connect(plant.services.database) as connection:
                BACKLOG.add(connection, rows)
        except BeltlineError as error:
            log.warning("The lag is not known: %s", error)
            stop.wait(6 * BUCKET_S)
