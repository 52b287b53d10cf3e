"""A dead letter is the message as it came, with its story in the headers."""

from dataclasses import dataclass
from typing import Self

Headers = list[tuple[str, bytes]]
LONGEST_TEXT = 2000


@dataclass(frozen=True)
class DeadLetter:
    source: str  # topic/partition/offset, or the path of a file
    reason: str
    line: str = ""

    @property
    def headers(self) -> Headers:
        texts = vars(self).items()
        return [(name, text[:LONGEST_TEXT].encode(errors="replace")) for name, text in texts]

    @classmethod
    def from_headers(cls, headers: Headers, otherwise: str) -> Self:
        texts = {name: (raw or b"").decode(errors="replace") for name, raw in headers}
        texts = {name: text[:LONGEST_TEXT].replace("\0", "\ufffd") for name, text in texts.items()}
        return cls(texts.get("source", otherwise), texts.get("reason", ""), texts.get("line", ""))


def place(topic: str, partition: int, offset: int) -> str:
    return f"{topic}/{partition}/{offset}"
