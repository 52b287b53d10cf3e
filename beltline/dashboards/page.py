"""The page role: the dashboards, read-only."""

import asyncio
import json
import logging
import threading
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import psycopg
from aiohttp import web
from aiohttp.typedefs import Handler

from beltline.dashboards.answers import Answers, View
from beltline.dashboards.catalogue import DASHBOARDS, LINE, SINCE, WORDS
from beltline.dashboards.login import gate, tls
from beltline.dashboards.metrics import plant_metrics
from beltline.errors import BeltlineError, InputError
from beltline.schemas.plant import Plant
from beltline.store.database import connect, migrate

log = logging.getLogger(__name__)

STATIC = Path(__file__).with_name("static")
LONGEST_RANGE = timedelta(days=3660)
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
PLANT, ANSWERS = web.AppKey("plant", Plant), web.AppKey("answers", Answers)
routes = web.RouteTableDef()


def run(plant: Plant, stop: threading.Event) -> None:
    with connect(plant.services.database) as connection:
        migrate(connection)
    asyncio.run(_serve(plant, stop))


def application(plant: Plant) -> web.Application:
    app = web.Application(middlewares=[gate(plant.page), _errors_in_words])
    app.on_response_prepare.append(_add_headers)
    app[PLANT], app[ANSWERS] = plant, Answers(plant)
    app.add_routes([*routes, web.static("/static", STATIC)])
    return app


async def _serve(plant: Plant, stop: threading.Event) -> None:
    runner = web.AppRunner(application(plant), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(
            runner, plant.page.host, plant.page.port, ssl_context=tls(plant.page)
        ).start()
        await asyncio.to_thread(stop.wait)
    except OSError as error:
        raise BeltlineError(
            f"The page cannot use port {plant.page.port}: {error.strerror}. Change `page.port`."
        ) from None
    finally:
        await runner.cleanup()
        runner.app[ANSWERS].close()


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


@web.middleware
async def _errors_in_words(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InputError as error:
        return web.Response(status=400, text=str(error))
    except (BeltlineError, psycopg.Error) as error:
        log.warning("%s failed: %s", request.path, error)
        return web.Response(status=503, text="The database does not answer.")


@routes.get("/")
async def _index(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


@routes.get("/plotly.js")
async def _charting_library(_: web.Request) -> web.FileResponse:
    return web.FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


@routes.get("/metrics")
async def _metrics(request: web.Request) -> web.Response:
    body = await asyncio.to_thread(plant_metrics, request.app[PLANT])
    return web.Response(body=body, content_type="text/plain", charset="utf-8")


@routes.get("/api/plant")
async def _plant(request: web.Request) -> web.Response:
    plant = request.app[PLANT]
    cameras = {
        name: line.scanner.model_dump(include={"pixel_width_mm", "belt_speed_m_s"})
        for name, line in plant.lines.items()
        if line.scanner
    }
    dashboards = [
        asdict(each)
        | {"by_line": each.uses(LINE), "by_time": each.uses(SINCE), "lines": each.lines(plant)}
        for each in DASHBOARDS
    ]
    about = {"name": plant.name, "simulated": plant.simulated, "time_zone": plant.time_zone.key}
    about["window_s"] = plant.alerts.window_s
    return _json(plant, about | {"cameras": cameras, "dashboards": dashboards, "words": WORDS})


@routes.get("/api/dashboards/{name}")
async def _dashboard(request: web.Request) -> web.Response:
    """Takes `line`, `seconds`, and `until`, which is on the plant's clock and by default now."""
    plant = request.app[PLANT]
    dashboard = next((d for d in DASHBOARDS if d.name == request.match_info["name"]), None)
    if dashboard is None:
        raise web.HTTPNotFound
    plant.line(line := request.query.get("line", next(iter(plant.lines))))
    until = _time(request, "until", datetime.now(UTC))
    seconds = request.query.get("seconds", "900")
    if not (seconds.isdecimal() and 1 <= float(seconds) <= LONGEST_RANGE.total_seconds()):
        raise InputError(f"`seconds` must be a whole number up to ten years, but is {seconds!r}.")
    view = View(until - timedelta(seconds=int(seconds)), until, line)
    return _json(plant, await asyncio.to_thread(request.app[ANSWERS].dashboard, dashboard, view))


@routes.get("/api/pictures")
async def _pictures(request: web.Request) -> web.Response:
    """The strips of each `line` that were stored `after` a time."""
    plant = request.app[PLANT]
    lines = [line for line in request.query.getall("line", []) if line in plant.lines]
    after = _time(request, "after", datetime.fromtimestamp(0, UTC))
    return _json(plant, await asyncio.to_thread(request.app[ANSWERS].pictures, lines, after))


def _time(request: web.Request, name: str, default: datetime) -> datetime:
    if not (text := request.query.get(name)):
        return default
    try:
        time = datetime.fromisoformat(text)
        if 1900 < time.year < 9000:
            return time.replace(tzinfo=time.tzinfo or request.app[PLANT].time_zone).astimezone(UTC)
    except ValueError:
        pass
    raise InputError(f"`{name}` must be a time such as 2027-03-01T14:30, but is {text!r}.")


def _json(plant: Plant, content: Any) -> web.Response:
    def plain(value: datetime | Decimal) -> str | float:
        if isinstance(value, datetime):
            return value.astimezone(plant.time_zone).isoformat()
        return float(value)

    return web.json_response(content, dumps=partial(json.dumps, default=plain))
