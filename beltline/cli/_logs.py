import logging

REPEAT_S = 60


def start_logging() -> None:
    """To standard error. Kafka's clients complain many times a second while a broker is away."""
    last_said: dict[tuple[str, int], float] = {}

    def is_news(record: logging.LogRecord) -> bool:
        if not record.name.startswith(("kafka", "aiokafka")):
            return True
        place = record.pathname, record.lineno
        if record.created - last_said.get(place, 0) < REPEAT_S:
            return False
        last_said[place] = record.created
        return True

    handler = logging.StreamHandler()
    handler.addFilter(is_news)
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[handler]
    )
    logging.getLogger("beltline").setLevel(logging.INFO)
    logging.getLogger("kafka.net.selector").setLevel(logging.ERROR)  # it warns of a busy machine
