"""Marks the simulated plant's lots, each once it has passed."""

from datetime import datetime, timedelta

from beltline.store.database import Connection
from beltline.store.lots import Lot, save_lots

LOT_S = 20
KINDS = {"PP packaging": "bale", "black plastics": "delivery"}
SUPPLIERS = ("Northern Collection", "Harbour Waste", "Valley Recovery")


class Baler:
    def __init__(self, connection: Connection, started_at: datetime) -> None:
        self._connection, self._started_at, self._marked_s = connection, started_at, 0

    def until(self, time_s: float) -> None:
        if time_s < self._marked_s + LOT_S:
            return
        since = self._started_at + timedelta(seconds=self._marked_s)
        (before,) = self._connection.execute("SELECT coalesce(max(id), 0) AS id FROM lots")
        supplier = SUPPLIERS[self._marked_s // LOT_S % len(SUPPLIERS)]
        ends = since, since + timedelta(seconds=LOT_S)
        lots = [
            Lot(line, kind, f"{kind[0].upper()}-{number:04}", *ends, supplier)
            for number, (line, kind) in enumerate(KINDS.items(), before["id"] + 1)
        ]
        save_lots(self._connection, lots)
        self._marked_s += LOT_S
