from pathlib import Path

import click

from beltline.cli._options import as_json, capture_file, out_folder, ranges_nm

SEGMENT_MODEL = "facebook/sam2.1-hiera-tiny"


@click.command()
@capture_file
@out_folder
@click.option("--rules", metavar="FILE", help="A rules file, or a preset: nir, black-plastics.")
@ranges_nm(help="Map the minima here too. May be repeated.")
@click.option("--segment", is_flag=True, help="Find the instances with Segment Anything.")
@click.option(
    "--segment-model", metavar="NAME", help=f"A hub name or a folder.  [default: {SEGMENT_MODEL}]"
)
@click.option(
    "--colour",
    "colour_nm",
    type=(float, float, float),
    metavar="R G B",
    help="The wavelengths of the picture that is segmented and shown.",
)
@click.option(
    "--tile",
    "tile_px",
    type=click.IntRange(64, 2048),
    default=320,
    show_default=True,
    help="The side of a tile, in pixels.",
)
@click.option("--by-pixel", is_flag=True, help="Keep each pixel's own label, with no vote.")
@click.option("--whole-frame", is_flag=True, help="The capture shows no belt.")
@as_json
def command(
    capture_path: Path,
    out: Path,
    rules: str | None,
    ranges_nm: tuple[tuple[float, float], ...],
    segment: bool,
    segment_model: str | None,
    colour_nm: tuple[float, float, float] | None,
    tile_px: int,
    by_pixel: bool,
    whole_frame: bool,
    as_json: bool,
) -> None:
    """Label a capture by rules on its absorption minima.

    \b
    beltline label CAPTURE --range 1080 1290 --out DIR     look, to write rules
    beltline label CAPTURE --rules nir --out DIR
    beltline train CAPTURE --labels DIR/labels.hdr --out MODEL
    """
    segment_model = segment_model or (SEGMENT_MODEL if segment else None)
    if not (rules or ranges_nm or segment_model):
        raise click.UsageError("Give --rules, or --range to look at the minima, or --segment.")
    if by_pixel and segment_model:
        raise click.UsageError("--by-pixel uses no instances, so it cannot go with --segment.")

    import json

    from beltline.formats.capture import open_capture
    from beltline.models.labelling.job import PAGE, Options, label_capture
    from beltline.models.labelling.rules import find_rules

    options = Options(
        rules=find_rules(rules) if rules else None,
        ranges_nm=[(min(ends), max(ends)) for ends in ranges_nm],
        segment_model=segment_model,
        by_pixel=by_pixel,
        whole_frame=whole_frame,
        colour_nm=colour_nm,
        tile_px=tile_px,
    )
    summary = label_capture(open_capture(capture_path), out, options)
    if as_json:
        click.echo(json.dumps(summary))
    labelled = sum(summary["labelled_px"].values()) / summary["load_px"]
    outcome = f"{labelled:.0%} of the load is rule-labelled. " if rules else ""
    click.echo(f"{outcome}See {out / PAGE}", err=True)
