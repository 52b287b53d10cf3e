"""Faust, set up so that it neither loses data nor listens on the network."""

import logging
from typing import Any

import faust
from faust.transport.drivers import aiokafka

from beltline.bus.topics import MAX_DEAD_LETTER_BYTES, SESSION_S, Bus


class Consumer(aiokafka.Consumer):
    logger = logging.getLogger("faust.consumer")

    def on_buffer_full(self, tp: Any) -> None:
        """Faust would pause the partition and sleep for a second. A full queue blocks anyway."""


class App(faust.App):
    async def on_first_start(self) -> None:
        """Faust would make folders for its tables in the working directory. We have none."""


def make_app(bus: Bus) -> faust.App:
    app = App(
        bus.workers,
        broker=[f"kafka://{server}" for server in bus.servers],
        broker_credentials=_credentials(bus.client_settings),
        store="memory://",
        web_enabled=False,
        key_serializer="raw",
        value_serializer="raw",
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,
        stream_buffer_maxsize=4,  # messages, of up to 16 MiB each
        stream_wait_empty=False,
        stream_recovery_delay=0,
        consumer_auto_offset_reset="earliest",
        consumer_max_fetch_size=4 * 2**20,
        # A broker that has yet to hear of a new topic would leave the worker idle for 5 minutes.
        consumer_metadata_max_age_ms=5000,
        broker_session_timeout=SESSION_S,
        broker_heartbeat_interval=1,
        producer_acks=-1,
        producer_linger=0.01,  # seconds; a request for each small result would halve the rate
        producer_request_timeout=60,
        producer_max_request_size=MAX_DEAD_LETTER_BYTES,
        producer_max_batch_size=2**18,
    )
    app.transport.Consumer = Consumer  # type: ignore[misc]
    return app


def _credentials(settings: dict[str, Any]) -> faust.SASLCredentials | faust.SSLCredentials | None:
    context = settings.get("ssl_context")
    if "sasl_mechanism" not in settings:
        return faust.SSLCredentials(context) if context else None
    return faust.SASLCredentials(
        username=settings["sasl_plain_username"],
        password=settings["sasl_plain_password"],
        mechanism=settings["sasl_mechanism"],
        ssl_context=context,  # given to the app instead, it would be ignored
    )
