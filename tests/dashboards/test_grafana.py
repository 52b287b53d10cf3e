import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

from beltline.cli import main
from beltline.dashboards.catalogue import DASHBOARDS
from beltline.dashboards.grafana import rule_group_json
from beltline.quality.alerts import KINDS
from beltline.schemas.quality import Alerts

DATABASE = "postgresql://owner:s3cret@timescale:5433/plant"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("grafana")
    done = CliRunner().invoke(main, ["dashboards", "--out", str(out), "--database", DATABASE])
    assert done.exit_code == 0, done.output
    return out


def validate(shared, value, name, definition):
    schema = json.loads((shared / "grafana_schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft7Validator(schema | {"$ref": f"#/definitions/{definition}"}).validate(value)


def test_dashboards_and_rules_meet_grafanas_schemas(out, shared):
    boards = [json.loads(path.read_text()) for path in out.rglob("*.json")]
    assert len({board["uid"] for board in boards}) == len(DASHBOARDS)
    for board in boards:
        validate(shared, board, "dashboard", "Dashboard")
        assert len({panel["id"] for panel in board["panels"]}) == len(board["panels"])
        for panel in board["panels"]:
            assert panel["gridPos"]["x"] + panel["gridPos"]["w"] <= 24
            if panel["type"] == "timeseries":
                validate(shared, panel["options"], "timeseries", "Options")
                validate(
                    shared,
                    panel["fieldConfig"]["defaults"].get("custom", {}),
                    "timeseries",
                    "FieldConfig",
                )
    for rule in rule_group_json(Alerts())["rules"]:
        del rule[
            "keep_firing_for"
        ]  # the SDK's spelling for the API, which is newer than the schema
        validate(shared, rule, "alerting", "Rule")


def test_the_files_name_the_reader_and_hold_no_password(out):
    (source,) = yaml.safe_load((out / "datasources/beltline.yaml").read_text())["datasources"]
    assert (source["url"], source["user"]) == ("timescale:5433", "beltline_reader")
    assert source["jsonData"].items() >= {"database": "plant", "sslmode": "require"}.items()
    (group,) = yaml.safe_load((out / "alerting/beltline.yaml").read_text())["groups"]
    assert [rule["title"] for rule in group["rules"]] == [kind.title for kind in KINDS]
    assert not any("s3cret" in path.read_text() for path in out.rglob("*.*"))


def test_a_push_sends_everything_and_a_refusal_is_reported():
    """To a stand-in that records the calls: no Grafana server has been run."""
    pytest.importorskip("grafana_client", reason="the `grafana` extra is not installed")
    calls = []

    class Grafana(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            allowed = self.headers["Authorization"] == "Bearer token"
            calls.append(f"{self.command} {self.path}")
            self.send_response(200 if allowed else 401)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(b"[]" if allowed else b'{"message": "Invalid API key"}')

        do_GET = do_POST = do_PUT = answer  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Grafana) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        arguments = ["dashboards", "--push", f"http://127.0.0.1:{server.server_port}"]
        try:
            refused, done = (
                CliRunner().invoke(
                    main, arguments, env={"GRAFANA_TOKEN": token, "BELTLINE_READER_PASSWORD": "p"}
                )
                for token in ("wrong", "token")
            )
        finally:
            server.shutdown()
    assert (refused.exit_code, done.exit_code) == (1, 0)
    assert "Unauthorized" in refused.output
    assert [call for call in calls if not call.startswith("GET")] == [
        "POST /api/datasources",
        "POST /api/folders",
        *["POST /api/dashboards/db"] * len(DASHBOARDS),
        "PUT /api/v1/provisioning/folder/beltline/rule-groups/beltline",
    ]
