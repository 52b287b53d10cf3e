from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from beltline.cli._options import EXISTING_FILE, FILE, as_json, laser_nm, ranges_nm

if TYPE_CHECKING:
    from beltline.models.examples import Examples
    from beltline.models.properties.samples import Samples

RECIPE = "preprocessing", "representation", "pca", "log_target", "top_bands", "regularisation"
SETTINGS = "scaling", "epochs"


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("--out", required=True, type=FILE)
@click.option("--target", metavar="COLUMN", help="The column of materials, or of values.")
@click.option("--group", metavar="COLUMN", help="The column that names the physical object.")
@click.option(
    "--labels",
    multiple=True,
    type=EXISTING_FILE,
    help="A label image (ENVI classification or PNG), once for each capture.",
)
@click.option(
    "--sensor",
    type=click.Choice(["nir", "raman"], case_sensitive=False),
    help="By default nir, or raman for a folder of Raman files or with --laser-nm.",
)
@laser_nm
@click.option("--method", metavar="NAME", help="In place of the sensor's default.")
@ranges_nm(help="Use only these wavelengths. May be repeated.")
@click.option("--preset", metavar="NAME", help="A named set of ranges: black-plastics.")
@click.option(
    "--join",
    "joins_nm",
    multiple=True,
    type=float,
    metavar="NM",
    help="Where a table's bands pass from one camera to the next. May be repeated.",
)
@click.option(
    "--scaling",
    type=click.Choice(["snv", "bands", "both"], case_sensitive=False),
    help="For the papers' classifiers: SNV for each camera, standardised bands, or both.",
)
@click.option("--epochs", type=click.IntRange(1), help="For a network, in place of its schedule.")
@click.option("--whole-frame", is_flag=True, help="The captures show no belt.")
@click.option(
    "--sheet",
    type=EXISTING_FILE,
    help="A laboratory's values for the samples in captures: sample, value, and white or clear.",
)
@click.option("--finish", metavar="COLUMN", help="Train a numeric model for each of its values.")
@click.option("--numeric", is_flag=True, help="The target's few whole numbers are not classes.")
@click.option(
    "--preprocessing",
    type=click.Choice(["snv", "snv-d1", "snv-d2", "msc", "msc-d1", "msc-d2"], case_sensitive=False),
    help="This and the next five go with a numeric target's --method.  [default: snv-d2]",
)
@click.option("--representation", type=click.Choice(["median", "clustered"], case_sensitive=False))
@click.option("--pca", is_flag=True, help="Keep 20 principal components.")
@click.option("--log-target", is_flag=True, help="Fit the logarithm of the value.")
@click.option("--top-bands", type=click.IntRange(1), help="Keep only the most important bands.")
@click.option(
    "--regularisation", type=click.Choice(["light", "medium", "heavy"], case_sensitive=False)
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@as_json
def command(
    inputs: tuple[str, ...],
    out: Path,
    sensor: str | None,
    method: str | None,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a classifier, or a model of a numeric property.

    \b
    beltline train spectra.csv --target material --group sample --out MODEL
    beltline train FOLDER --out MODEL     (a subfolder of spectra for each class)
    beltline train CAPTURE --labels labels.png --out MODEL
    beltline train PP=CAPTURE PE=CAPTURE ... --out MODEL
    beltline train CAPTURE... --sheet laboratory.csv --out MODEL
    """
    import json

    from beltline.errors import InputError
    from beltline.models.examples import Examples
    from beltline.models.file import describe_model, is_model_file, save_model, summarise
    from beltline.models.properties.file import save_property_model, summarise_property_model
    from beltline.models.properties.methods import choose_fit
    from beltline.models.properties.training import train_property
    from beltline.models.training import train

    if out.is_file() and out.stat().st_size and not is_model_file(out):
        raise InputError(f"{out} exists and is not a model. Choose another --out, or remove it.")
    recipe = {name: options.pop(name) for name in RECIPE}
    settings = {name: options.pop(name) for name in SETTINGS}
    lesson, sensor = read_inputs(inputs, sensor, seed=seed, **options)
    sources = *map(Path, inputs), *options["labels"], options["sheet"]
    provenance = {"sources": [path.name for path in sources if path], "target": options["target"]}
    if isinstance(lesson, Examples):
        refuse(recipe, "a numeric target, not classes")
        model = train(
            lesson, sensor=sensor, method=method, seed=seed, provenance=provenance, **settings
        )
        save_model(model, out)
        summary = summarise(model)
    else:
        refuse(settings, "classes, not a numeric target")
        numeric = train_property(lesson, *choose_fit(method, **recipe), seed, provenance)
        save_property_model(numeric, out)
        summary = summarise_property_model(numeric)
    click.echo(json.dumps(describe_model(out)) if as_json else f"{summary}\nSaved {out}")


def read_inputs(
    inputs: tuple[str, ...], sensor: str | None, **options: Any
) -> tuple["Examples | Samples", str]:
    """What there is to learn from, and its sensor."""
    from beltline.models.lessons.inputs import guess_sensor, read_lesson

    sensor = sensor or guess_sensor(inputs, options["laser_nm"])
    return read_lesson(inputs, sensor, **options), sensor


def refuse(options: dict[str, Any], purpose: str) -> None:
    if given := [name for name, value in options.items() if value]:
        raise click.UsageError(f"--{given[0].replace('_', '-')} is for {purpose}.")
