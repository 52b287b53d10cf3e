from pathlib import Path

import click

from beltline.cli._options import EXISTING, capture_file, out_folder

FX17_HZ = 670  # only sets how rows are grouped, since the pixels are taken to be square


@click.command()
@capture_file
@click.option("--model", "model_path", type=EXISTING, required=True, help="A trained classifier.")
@out_folder
@click.option("--whole-frame", is_flag=True, help="Treat every pixel as material.")
@click.option("--split/--no-split", default=True, help="Without it, a region is one object.")
@click.option("--plant", "plant_path", type=EXISTING, help="Take sizes and masses from here.")
@click.option("--line", "line_name", help="The line in the plant file.")
@click.option(
    "--pixel-mm",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    show_default=True,
    help="The side of a square pixel, without --plant.",
)
@click.option(
    "--melt-flow",
    "melt_flow_path",
    type=EXISTING,
    metavar="MODEL",
    help="Grade the PP, in place of the line's own melt flow model.",
)
@click.option("--spectra", is_flag=True, help="Also write each object's median spectrum.")
def command(
    capture_path: Path,
    model_path: Path,
    out: Path,
    whole_frame: bool,
    split: bool,
    plant_path: Path | None,
    line_name: str | None,
    pixel_mm: float,
    melt_flow_path: Path | None,
    spectra: bool,
) -> None:
    """Find and name the objects in a capture."""
    from dataclasses import replace

    from beltline.formats.capture import open_capture
    from beltline.models.file import load_model
    from beltline.models.serving import load_melt_flow_model
    from beltline.pipeline.analysis import Analysis
    from beltline.pipeline.cutter import Cutting
    from beltline.pipeline.melt_flow import Grader
    from beltline.pipeline.report import write_analysis
    from beltline.schemas.melt_flow import MeltFlow
    from beltline.schemas.plant import read_plant

    capture, model = open_capture(capture_path), load_model(model_path)
    melt_flow, grader = None, None
    if plant_path and line_name:
        plant = read_plant(plant_path)
        cutting = Cutting.of(plant.scanner(line_name), capture.line_rate_hz)
        given_kg_m2 = plant.line(line_name).mass_per_area_kg_m2
        melt_flow = plant.line(line_name).melt_flow
    elif plant_path or line_name:
        raise click.UsageError("--plant and --line go together.")
    else:
        cutting, given_kg_m2 = Cutting(FX17_HZ, pixel_mm, pixel_mm * FX17_HZ / 1000), {}
    if whole_frame:  # no message has to hold these strips, and fewer cuts give more context
        cutting = replace(cutting, whole_frame=True, strip_bytes=8 * cutting.strip_bytes)
    if melt_flow_path:
        melt_flow = MeltFlow(**dict(melt_flow or {}) | {"model": melt_flow_path})
    if melt_flow:
        grader = Grader(load_melt_flow_model(melt_flow, model, str(melt_flow.model)), melt_flow)
    analysis = Analysis(capture, model, cutting, given_kg_m2, split, grader)
    shares = write_analysis(analysis, out, spectra)
    click.echo(f"{shares.objects.sum()} objects. See {out / 'report.html'}", err=True)
