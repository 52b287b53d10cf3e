import json
from pathlib import Path

import click

from beltline.cli._options import EXISTING, as_json

HEADROOM = 0.8  # a plant must also catch up after an outage


@click.command()
@click.option("--capture", type=EXISTING, help="Your own, in place of a simulated Specim FX17.")
@click.option("--model", type=EXISTING, help="The model for your capture.")
@click.option("--loops", type=click.IntRange(1), default=20, show_default=True)
@as_json
def command(capture: Path | None, model: Path | None, loops: int, as_json: bool) -> None:
    """Measure how many cameras this machine can take.

    Their lines go through Kafka into the database.
    """
    import math
    import os
    import tempfile

    from beltline.infra.bench import bench, simulate_capture, train_on_capture

    if (capture is None) != (model is None):
        raise click.UsageError("--capture and --model go together.")
    cores, simulated = len(os.sched_getaffinity(0)), capture is None
    busy = max(min(cores, 2), cores // 2)  # cameras, and as many workers
    with tempfile.TemporaryDirectory() as scratch:
        if not (capture and model):
            click.echo("Simulating 640 x 224 lines at 25% cover, and training on them.", err=True)
            capture, model = Path(scratch, "belt"), Path(scratch, "belt.model")
            simulate_capture(capture)
            train_on_capture(capture, model)
        with bench(capture, model, cameras=busy, workers=busy) as plant:
            stored = plant.feed(busy, loops, math.inf)
    lines_per_s = stored["lines"] / stored["seconds"]
    cameras = int(HEADROOM * lines_per_s / plant.line_rate_hz)
    found = {"cores": cores, "simulated": simulated, "lines_per_s": round(lines_per_s)}
    found |= {"line_rate_hz": round(plant.line_rate_hz), "cameras": cameras}
    summary = (
        "{cores} cores stored {lines_per_s:,} lines a second. At {line_rate_hz} lines a second "
        "each, and with a fifth to spare, the number of cameras is {cameras}."
    )
    click.echo(json.dumps(found) if as_json else summary.format(**found))
