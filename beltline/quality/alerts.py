"""The kinds of alert, and when one is raised or cleared.

Each kind is a query in `store/sql/alerts/`, which Grafana's rules run too. It gives `subject`,
`message` and `breached`: true to raise, false to clear, and NULL to leave things as they are.
"""

from dataclasses import dataclass, field
from typing import Any

from beltline.schemas.quality import Alerts
from beltline.store.database import Connection, sql


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    at_once: bool = False

    @property
    def query(self) -> bytes:
        return sql(f"alerts/{self.name}")

    def raise_after_s(self, settings: Alerts) -> float:
        return 0 if self.at_once else settings.raise_after_s


KINDS = (
    Kind("purity", "Purity under its limit"),
    Kind("forbidden", "Forbidden item", at_once=True),
    Kind("silence", "Silent sensor"),
    Kind("lag", "Growing lag"),
    Kind("drift", "Unfamiliar spectra"),
    Kind("plan", "Stale plan"),
)


@dataclass
class Watch:
    """An alert changes only once its condition has said so for a while without a break."""

    settings: Alerts
    _contrary_since_s: dict[tuple[str, str], float] = field(default_factory=dict)

    def turns(
        self, kind: Kind, subject: str, is_open: bool, breached: bool | None, now_s: float
    ) -> bool:
        key = kind.name, subject
        since_s = self._contrary_since_s.pop(key, now_s)
        if breached is None or breached == is_open:
            return False
        wait_s = self.settings.clear_after_s if is_open else kind.raise_after_s(self.settings)
        if now_s - since_s >= wait_s:
            return True
        self._contrary_since_s[key] = since_s
        return False

    def look(self, connection: Connection, now_s: float) -> None:
        """Raise and clear alerts in the database. One whose subject is gone is cleared."""
        rows = connection.execute("SELECT kind, subject FROM alerts WHERE cleared_at IS NULL")
        opened = {(row["kind"], row["subject"]) for row in rows}
        for kind in KINDS:
            found: dict[str, Any] = {s: {"breached": False} for k, s in opened if k == kind.name}
            found |= {row["subject"]: row for row in connection.execute(kind.query)}
            for subject, row in found.items():
                is_open = (kind.name, subject) in opened
                if self.turns(kind, subject, is_open, row["breached"], now_s):
                    statement = sql("clear_alert" if is_open else "raise_alert")
                    connection.execute(statement, row | {"kind": kind.name, "subject": subject})
