from pathlib import Path
from typing import Any

import click

from beltline.cli import train
from beltline.cli._options import out_folder

INPUTS = [p for p in train.command.params if p.name not in ("out", "method", *train.RECIPE)]


@click.command(params=INPUTS)
@out_folder
@click.option(
    "--method", "methods", multiple=True, metavar="NAME", help="Only these. May be repeated."
)
@click.option(
    "--budget",
    "budget_s",
    type=click.FloatRange(0),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="For a numeric target's search, or for folds of classifiers. The first fold always runs.",
)
@click.option(
    "--camera-rate",
    "camera_per_s",
    type=click.IntRange(1),
    metavar="SPECTRA/S",
    help="Lines a second times pixels a line.  [default: a Specim FX17's]",
)
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    type=float,
    help="For a numeric target, a value to sort at. May be repeated.",
)
def command(
    inputs: tuple[str, ...],
    out: Path,
    sensor: str | None,
    methods: tuple[str, ...],
    budget_s: float,
    camera_per_s: int | None,
    thresholds: tuple[float, ...],
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Score every method on the same splits by physical object.

    It takes the inputs of `train`, and writes report.html and tables to the folder --out.
    """
    import json

    from beltline.models.examples import Examples
    from beltline.models.properties.comparison import compare_properties
    from beltline.models.validation.comparison import compare
    from beltline.models.validation.comparison_report import as_text, write_comparison
    from beltline.models.validation.speed import FX17_SPECTRA_PER_S

    settings = {name: options.pop(name) for name in train.SETTINGS}
    lesson, sensor = train.read_inputs(inputs, sensor, seed=seed, **options)
    if isinstance(lesson, Examples):
        train.refuse({"threshold": thresholds}, "a numeric target, not classes")
        out.mkdir(parents=True, exist_ok=True)  # if it cannot be made, then before the long work
        comparison = compare(lesson, methods, sensor, budget_s, seed, **settings)
        summary = write_comparison(comparison, out, camera_per_s or FX17_SPECTRA_PER_S)
        text = as_text(summary)
    else:
        train.refuse({"method": methods} | settings, "classes, not a numeric target")
        summary = compare_properties(lesson, out, budget_s, thresholds, seed)
        text = summary["text"]
    click.echo(json.dumps(summary) if as_json else f"{text}\nSee {out / 'report.html'}")
