import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.consumers import webhook
from beltline.consumers.alerts import BACKLOG
from beltline.quality.alerts import KINDS, Watch
from beltline.schemas.quality import Alerts
from beltline.store.database import sql
from beltline.store.plans import record_run
from beltline.store.sums import bucket_of
from tests.lots import piece

AT_ONCE = "[alerts]\nwindow_s = 30\nraise_after_s = 0\nclear_after_s = 0\n"


def open_alerts(belt):
    Watch(belt.plant.alerts).look(belt.connection, 0)
    return {row["kind"] for row in belt.rows("SELECT kind FROM alerts WHERE cleared_at IS NULL")}


@given(st.lists(st.sampled_from([True, True, False, False, None]), max_size=80))
def test_an_alert_turns_only_after_an_unbroken_spell(conditions):
    watch, is_open = Watch(Alerts(raise_after_s=2, clear_after_s=4)), False
    for now, breached in enumerate(conditions):
        spell = 5 if is_open else 3
        due = conditions[max(now + 1 - spell, 0) : now + 1] == [not is_open] * spell
        assert watch.turns(KINDS[0], "belt", is_open, breached, now) == due
        is_open ^= due


def test_purity_that_hovers_at_its_limit_does_not_flap(make_belt):
    belt, states = make_belt(AT_ONCE), []
    for step, wrong in enumerate([2, 7, 5, 7, 15, 7, 7, 2, 7]):
        pieces = [piece(n, int(n < wrong), 2000 if n < wrong else 3000) for n in range(100)]
        belt.store([belt.result(40 * step, pieces, sequence=step)])
        states.append("purity" in open_alerts(belt))
    assert states == [False] * 4 + [True] * 3 + [False] * 2
    assert belt.rows("SELECT message FROM alerts") == [
        {"message": "Purity is 85.0%, under its limit of 94%."}
    ]


def test_a_forbidden_item_early_in_a_long_capture_raises_an_alert_that_clears(make_belt):
    belt = make_belt("specification.forbidden.PVC.over_g = 100\n" + AT_ONCE)
    belt.feed([0.99, 0, 0.01], seconds=200)
    assert not open_alerts(belt)
    belt.store([belt.result(3, [piece(1, 2, 60_000)], sequence=0)])
    assert open_alerts(belt) == {"forbidden"}
    assert belt.rows("SELECT message FROM alerts")[0]["message"].endswith("13:00:03: PVC, 120.0 g.")
    belt.go_quiet()
    assert not open_alerts(belt)


def test_a_silent_sensor_raises_an_alert_but_not_just_after_a_start(make_belt):
    belt = make_belt(AT_ONCE)
    belt.feed([1, 0, 0], count=60)
    belt.go_quiet()
    belt.connection.execute(sql("prune_arrivals"))
    assert len(belt.rows("TABLE arrivals")) == 1
    assert not open_alerts(belt)
    belt.connection.execute("UPDATE plant SET started_at = now() - interval '1 hour'")
    assert open_alerts(belt) == {"silence"}
    belt.feed([1, 0, 0], first_s=60, count=60)
    assert not open_alerts(belt)


def test_unfamiliar_spectra_raise_an_alert(make_belt):
    belt = make_belt(AT_ONCE)
    belt.store([belt.result(0, [piece(n, 3 * (n < 20)) for n in range(100)])])
    assert "drift" in open_alerts(belt)
    belt.feed([1, 0, 0], first_s=60)
    assert not open_alerts(belt)


@pytest.mark.parametrize(
    ("first", "growth", "raised"),
    [(300, 50, True), (900, 0, True), (2000, -100, False), (0, 40, False)],
)
def test_a_backlog_raises_an_alert_unless_it_shrinks_or_was_just_empty(
    make_belt, first, growth, raised
):
    belt, since = make_belt(AT_ONCE), bucket_of(datetime.now(UTC) - timedelta(seconds=45))
    sample = {"topic": "strips", "samples": 1}
    samples = [
        {"bucket": since + timedelta(seconds=5 * n), "waiting": first + growth * n}
        for n in range(10)
    ]
    BACKLOG.add(belt.connection, [sample | each for each in samples])
    assert ("lag" in open_alerts(belt)) == raised


def test_a_planner_that_fails_raises_an_alert(make_belt):
    belt = make_belt(AT_ONCE)
    record_run(belt.connection, 300, "piles.csv does not exist.")
    assert open_alerts(belt) == {"plan"}
    record_run(belt.connection, 300)
    assert not open_alerts(belt)


def test_a_webhook_that_was_down_hears_everything_in_order(make_belt, monkeypatch, caplog):
    statuses, heard = [500, 302, 200, 200], []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(statuses.pop(0))
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("BELTLINE_WEBHOOK", f"http://127.0.0.1:{server.server_port}/s3cret")
        monkeypatch.setattr(webhook, "RETRY_S", 0)
        try:
            belt = make_belt(AT_ONCE)
            for first_s, mix in [(0, [0.8, 0.2, 0]), (60, [1, 0, 0])]:
                belt.feed(mix, first_s, count=600)
                open_alerts(belt)
            for _ in range(4):
                webhook.Webhook(belt.plant).send_news(belt.connection)
        finally:
            server.shutdown()
    assert [news["state"] for news in heard] == ["raised"] * 3 + ["cleared"]
    assert heard[-1].items() >= {"kind": "purity", "subject": "belt", "format": 1}.items()
    assert "status 500" in caplog.text
    assert "s3cret" not in caplog.text
