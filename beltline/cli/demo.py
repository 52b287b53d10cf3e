from pathlib import Path

import click

from beltline.cli._options import FOLDER, as_json
from beltline.cli._signals import stop_on_signal


@click.command()
@click.option("--seconds", type=click.IntRange(1), help="Feed for this long, drain and stop.")
@click.option(
    "--dir",
    "folder",
    type=FOLDER,
    help="Where its data and models are kept. By default, in your data directory.",
)
@click.option("--seed", type=click.IntRange(0), help="Feed the same objects again.")
@as_json
def command(seconds: int | None, folder: Path | None, seed: int | None, as_json: bool) -> None:
    """Run a simulated plant through everything, until Ctrl-C."""
    import json
    import math

    from platformdirs import user_data_path

    from beltline.infra.demo import demo_plant, run_demo

    with demo_plant(folder or user_data_path("beltline") / "demo") as demo:
        stop = stop_on_signal()
        click.echo(f"The live page is at {demo.plant.page.url}", err=True)
        outcome = run_demo(demo, seconds or math.inf, seed, stop)
    if as_json:
        click.echo(json.dumps(outcome))
        return
    for name, line in outcome["lines"].items():
        measured, true = (
            "none" if line[key] is None else f"{line[key]:.1%}"
            for key in ("purity_measured", "purity_true")
        )
        click.echo(
            f"{name}: {line['objects_stored']} objects stored, {line['objects_simulated']} fed; "
            f"purity by {line['purity_by']} {measured} measured, {true} true"
        )
        if melt_flow := line.get("melt_flow"):
            for grade, share in melt_flow["grades_stored"].items():
                true_share = melt_flow["grades_true"][grade]
                click.echo(f"  melt flow {grade}: {share:.0%} measured, {true_share:.0%} true")
    click.echo(f"Plans stored: {outcome['plans']}. All data is simulated.")
