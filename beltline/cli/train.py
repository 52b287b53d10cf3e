from pathlib import Path

import click


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--target", metavar="COLUMN", help="A table's column of materials.")
@click.option("--group", metavar="COLUMN", help="A table's column that names the physical object.")
@click.option(
    "--labels",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A label image (ENVI classification or PNG), once for each capture.",
)
@click.option(
    "--sensor",
    type=click.Choice(["nir", "raman"], case_sensitive=False),
    default="nir",
    show_default=True,
)
@click.option("--method", metavar="NAME", help="In place of the sensor's default.")
@click.option(
    "--range",
    "ranges_nm",
    multiple=True,
    type=(float, float),
    metavar="LOW HIGH",
    help="Use only these wavelengths. May be repeated.",
)
@click.option(
    "--join",
    "joins_nm",
    multiple=True,
    type=float,
    metavar="NM",
    help="Where a table's bands pass from one camera to the next. May be repeated.",
)
@click.option("--whole-frame", is_flag=True, help="The captures show no belt.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def command(
    inputs: tuple[str, ...],
    out: Path,
    target: str | None,
    group: str | None,
    labels: tuple[Path, ...],
    sensor: str,
    method: str | None,
    ranges_nm: tuple[tuple[float, float], ...],
    joins_nm: tuple[float, ...],
    whole_frame: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Train a model from a table of spectra, or from captures.

    \b
    beltline train spectra.csv --target material --group sample --out MODEL
    beltline train CAPTURE --labels labels.png --out MODEL
    beltline train PP=CAPTURE PE=CAPTURE ... --out MODEL
    """
    import json

    from beltline.errors import InputError
    from beltline.models.file import describe_model, is_model_file, save_model, summarise
    from beltline.models.inputs import read_examples
    from beltline.models.methods import choose_method
    from beltline.models.training import train

    if out.is_file() and out.stat().st_size and not is_model_file(out):
        raise InputError(f"{out} exists and is not a model. Choose another --out, or remove it.")
    method = choose_method(method, sensor)
    examples = read_examples(
        inputs, sensor, target, group, labels, joins_nm, ranges_nm, whole_frame, seed
    )
    provenance = {
        "sources": [path.name for path in (*map(Path, inputs), *labels)],
        "target": target,
    }
    model = train(examples, sensor=sensor, method=method, seed=seed, provenance=provenance)
    save_model(model, out)
    click.echo(json.dumps(describe_model(out)) if as_json else f"{summarise(model)}\nSaved {out}")
