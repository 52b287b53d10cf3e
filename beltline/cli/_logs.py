import logging

REPEAT_S = 60
TIMED = "%(asctime)s %(levelname)s %(name)s: %(message)s"


class Plain(logging.Formatter):
    """For someone who waits at the prompt."""

    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        return level + super().format(record)


def start_logging(*, timed: bool) -> None:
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
    handler.setFormatter(logging.Formatter(TIMED) if timed else Plain())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("beltline").setLevel(logging.INFO)
    logging.getLogger("kafka.net.selector").setLevel(logging.ERROR)  # it warns of a busy machine
