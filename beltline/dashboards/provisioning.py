"""Gets the dashboards, data source and alert rules into Grafana: as files, or by its API."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from beltline.dashboards.catalogue import DASHBOARDS, query
from beltline.dashboards.grafana import FOLDER, SOURCE, UID, dashboard_json, rule_group_json
from beltline.errors import BeltlineError, InputError
from beltline.schemas.plant import Plant
from beltline.schemas.quality import Alerts
from beltline.schemas.services import is_loopback, secret

READER, READER_PASSWORD = "beltline_reader", "BELTLINE_READER_PASSWORD"
MOUNTED_AT = "/etc/grafana/provisioning"


def data_source(database: str, password: str) -> dict[str, Any]:
    """`database` is a PostgreSQL address. Its own account and password are never passed on."""
    try:
        address = conninfo_to_dict(database)
    except ProgrammingError:  # its text could quote a password
        raise InputError("The database's address is not a PostgreSQL address.") from None
    host, mode = str(address.get("host", "localhost")), address.get("sslmode")
    if mode not in ("disable", "require", "verify-ca", "verify-full"):  # all that Grafana has
        mode = "disable" if is_loopback(host) else "require"
    name = address.get("dbname") or address.get("user") or "beltline"
    return {
        "name": FOLDER,
        "uid": UID,
        "type": SOURCE.type_val,
        "access": "proxy",
        "url": f"{f'[{host}]' if ':' in host else host}:{address.get('port', 5432)}",
        "user": READER,
        "secureJsonData": {"password": password},
        "jsonData": {
            "database": name,
            "sslmode": mode,
            "postgresVersion": 1400,
            "timeInterval": "5s",
        },
    }


def write_files(out: Path, plant: Plant | None, database: str) -> None:
    """The folder is laid out to be mounted as Grafana's provisioning folder."""
    group = rule_group_json(plant.alerts if plant else Alerts())
    rules = [
        {
            key: rule[key]
            for key in rule
            if key not in ("folderUID", "orgID", "ruleGroup", "keep_firing_for")
        }
        | {"keepFiringFor": rule["keep_firing_for"]}
        for rule in group["rules"]
    ]
    ruled = {"orgId": 1, "name": UID, "folder": FOLDER, "interval": f"{group['interval']}s"}
    provider = {"name": UID, "folder": FOLDER, "folderUid": UID, "type": "file"}
    settings = {
        "datasources": {"datasources": [data_source(database, f"${READER_PASSWORD}")]},
        "dashboards": {"providers": [provider | {"options": {"path": f"{MOUNTED_AT}/dashboards"}}]},
        "alerting": {"groups": [ruled | {"rules": rules}]},
    }
    for folder, content in settings.items():
        (out / folder).mkdir(parents=True, exist_ok=True)
        text = yaml.safe_dump({"apiVersion": 1} | content, sort_keys=False, allow_unicode=True)
        (out / folder / f"{UID}.yaml").write_text(text, encoding="utf-8")
    for dashboard in DASHBOARDS:
        text = json.dumps(dashboard_json(dashboard, plant), indent=2)
        (out / "dashboards" / f"{dashboard.name}.json").write_text(text + "\n", encoding="utf-8")
    (out / "reader.sql").write_text(query("reader"), encoding="utf-8")


def push(url: str, plant: Plant | None, database: str) -> None:
    """Without the reader's password, the data source is left as it is."""
    try:
        from grafana_client import GrafanaApi
        from grafana_client.client import GrafanaException
    except ImportError:
        raise InputError("Pushing needs the extra: pip install 'beltline[grafana]'.") from None
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("--push takes Grafana's address, such as https://grafana.example.com.")
    token = (
        None
        if parts.password
        else secret("GRAFANA_TOKEN", "Grafana needs a service account's token.")
    )
    try:
        _send(GrafanaApi.from_url(url, token), plant, database)
    except GrafanaException as error:
        raise BeltlineError(f"Grafana at {parts.hostname} failed: {error}") from None


def _send(grafana: Any, plant: Plant | None, database: str) -> None:
    exists = UID in {source["uid"] for source in grafana.datasource.list_datasources()}
    if not exists:
        password = secret(READER_PASSWORD, "Grafana's new data source needs the reader's password.")
        grafana.datasource.create_datasource(data_source(database, password))
    elif password := os.environ.get(READER_PASSWORD, ""):
        grafana.datasource.update_datasource_by_uid(UID, data_source(database, password))
    if UID not in {folder["uid"] for folder in grafana.folder.get_all_folders()}:
        grafana.folder.create_folder(FOLDER, UID)
    for dashboard in DASHBOARDS:
        board = {"dashboard": dashboard_json(dashboard, plant), "folderUid": UID, "overwrite": True}
        grafana.dashboard.update_dashboard(board)
    group = rule_group_json(plant.alerts if plant else Alerts())
    grafana.alertingprovisioning.update_rule_group(UID, UID, group)
