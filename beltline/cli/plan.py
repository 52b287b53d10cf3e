from pathlib import Path

import click


@click.command()
@click.argument("yard", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def command(yard: Path, out: Path, as_json: bool) -> None:
    """Plan furnace charges."""
    import json

    from beltline.optimiser.fixed_recipe import count_heats, read_fixed_recipes

    summary = count_heats(read_fixed_recipes(yard)).summary()
    out.mkdir(parents=True, exist_ok=True)
    (out / "plan.json").write_text(json.dumps(summary, indent=1))
    click.echo(json.dumps(summary, indent=None if as_json else 1))
    if summary["status"] == "infeasible":
        raise SystemExit(3)
