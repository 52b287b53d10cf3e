from pathlib import Path

import click

from beltline.cli._options import EXISTING, EXISTING_FILE, FILE, laser_nm


@click.command()
@click.argument("model_path", metavar="MODEL", type=EXISTING_FILE)
@click.argument("files", nargs=-1, required=True, type=EXISTING)
@click.option("--out", required=True, type=FILE)
@laser_nm
def command(model_path: Path, files: tuple[Path, ...], out: Path, laser_nm: float | None) -> None:
    """Give each spectrum's material, or a property's value.

    FILES may be folders of spectra. Writes a CSV row for each spectrum, in order.
    """
    from beltline.errors import InputError
    from beltline.formats.sheets import write_csv
    from beltline.models.classifier import Classifier
    from beltline.models.file import load_any_model
    from beltline.models.predicting import estimate_files, predict_files
    from beltline.models.sensors import spectrum_files

    paths = [each for path in files for each in (spectrum_files(path) if path.is_dir() else [path])]
    if out.exists() and any(map(out.samefile, (model_path, *paths))):
        raise InputError(f"{out} is one of the inputs. Choose another --out.")
    model = load_any_model(model_path)
    if isinstance(model, Classifier):
        answers = predict_files(model, paths, laser_nm)
        found = ", ".join(f"{n} {name}" for name, n in answers["material"].value_counts().items())
    else:
        answers = estimate_files(model, paths, laser_nm)
        found = f"{len(answers)} values of {model.target}"
        if outside := (~answers.in_domain).sum():
            found += f". {outside} are outside the model's domain: do not rely on those"
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(out, answers)
    click.echo(f"Wrote {out}: {found}")
