from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("model_path", metavar="MODEL", type=FILE)
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
def command(model_path: Path, files: tuple[Path, ...], out: Path) -> None:
    """Name the material of each spectrum in FILES, and write a CSV row for each, in order."""
    from beltline.errors import InputError
    from beltline.formats.sheets import write_csv
    from beltline.models.file import load_model
    from beltline.models.tables import predict_files

    if out.exists() and any(map(out.samefile, (model_path, *files))):
        raise InputError(f"{out} is one of the inputs. Choose another --out.")
    answers = predict_files(load_model(model_path), files)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(out, answers)
    counts = ", ".join(f"{n} {name}" for name, n in answers["material"].value_counts().items())
    click.echo(f"Wrote {out}: {counts}")
