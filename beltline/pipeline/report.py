"""What `beltline analyse` leaves: tables, a class map and a page with pictures."""

from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from tqdm import tqdm

from beltline.formats.capture import Capture
from beltline.formats.colours import colours
from beltline.formats.labels import classification_image
from beltline.formats.page import write_page
from beltline.formats.sheets import write_csv
from beltline.models.properties.representations import median_spectra
from beltline.pipeline.analysis import Analysis
from beltline.pipeline.composition import Amount, composition
from beltline.pipeline.strips import Reading
from beltline.schemas.records import UNKNOWN, Piece, Strip
from beltline.spectra.arrays import Array
from beltline.spectra.calibration import Calibration
from beltline.spectra.pixels import REFLECTANCE_SCALE
from beltline.spectra.runs import paint_runs

GRADING = ["melt_flow", "melt_flow_low", "melt_flow_high", "grade", "finish"]
PICTURED_WIDTHS = 2  # how long a stretch of belt is shown
BELT_RGB = (0.08, 0.09, 0.11)


def write_analysis(analysis: Analysis, out: Path, with_spectra: bool = False) -> pd.DataFrame:
    """Returns the composition."""
    capture, classes = analysis.capture, analysis.model.classes
    out.mkdir(parents=True, exist_ok=True)
    class_map = classification_image(out / "pixels.hdr", capture.lines, capture.samples, classes)
    pictures = Pictures(
        min(capture.lines, PICTURED_WIDTHS * capture.samples), capture.samples, classes
    )
    pieces: list[Piece] = []
    medians = [np.empty((0, len(capture.wavelength_nm)), np.float32)]
    votes, stopped, unmeasured = np.zeros(len(classes)), 0, 0
    with tqdm(total=capture.lines, unit=" lines", delay=2, leave=False) as progress:
        for strip, reading in analysis:
            rows, columns = np.nonzero(paint_runs(strip.runs, len(strip.rows), strip.columns))
            class_map[strip.rows[rows], columns] = reading.best_guess + 1
            pictures.draw(strip, reading, strip.rows[rows], columns)
            pieces += reading.result.objects
            if with_spectra:
                found = np.arange(len(reading.result.objects))
                medians.append(median_spectra(strip.reflectance, reading.owner, found).astype("f4"))
            votes += np.bincount(reading.best_guess, minlength=len(classes))
            stopped += strip.span.stopped_rows
            unmeasured += strip.span.unmeasured_rows
            progress.update(strip.span.end_row - strip.span.first_row)
    class_map.flush()

    shares = _shares(composition(pieces), dict(zip(classes, votes, strict=True)))
    objects = whole_objects(pieces)
    write_csv(out / "objects.csv", objects if analysis.grader else objects.drop(columns=GRADING))
    if with_spectra:
        write_csv(out / "spectra.csv", _training_table(capture, pieces, np.vstack(medians)))
    write_csv(out / "composition.csv", shares.round(6))
    write_page(
        out / "report.html",
        "pipeline/templates/analysis.html",
        capture=capture,
        model=analysis.model,
        shares=shares,
        colours=pictures.colours,
        figure=pictures.figure(),
        pictured_rows=len(pictures.scene),
        stopped_rows=stopped,
        unmeasured_rows=unmeasured,
        unusable_px=sum(piece.unusable_px or 0 for piece in pieces),
        dead_cells=Calibration.from_references(capture.dark, capture.white).dead_cells,
    )
    return shares


def whole_objects(pieces: list[Piece]) -> pd.DataFrame:
    """A row for each object. One that was cut takes its largest part's verdict."""
    parts = pd.DataFrame(map(vars, pieces), columns=[field.name for field in fields(Piece)])
    centre, amounts = ["row", "column"], ["area_px", "area_mm2", "mass_g", "unusable_px"]
    parts[centre] = parts[centre].mul(parts.area_px, axis=0)
    by_id = parts.sort_values("area_px", ascending=False, kind="stable").groupby("id")
    whole = by_id[[*centre, *amounts]].sum()
    whole[centre] = whole[centre].div(whole.area_px, axis=0)
    verdicts = by_id.first(skipna=False).drop(columns=[*whole, "counted"])
    return whole.round(3).join(verdicts.round(4)).reset_index()


def _training_table(capture: Capture, pieces: list[Piece], medians: Array) -> pd.DataFrame:
    """Each object's median spectrum. One that was cut gives its largest part's."""
    names = ["id", "material", "area_px"]
    parts = pd.DataFrame(map(vars, pieces), columns=names)
    parts.insert(0, "sample", f"{capture.path.resolve().stem}-" + parts.id.astype(str))
    parts = parts.join(pd.DataFrame(medians, columns=capture.wavelength_nm.round(4)))
    largest = parts.sort_values("area_px", ascending=False, kind="stable").drop_duplicates("id")
    return largest.sort_values("id")


def _shares(amounts: dict[str, Amount], votes: dict[str, float]) -> pd.DataFrame:
    materials = [*votes, UNKNOWN]
    table = pd.DataFrame([asdict(amounts.get(name, Amount())) for name in materials])
    table.insert(0, "material", materials)
    wholes = {"count": table.objects, "area": table.area_mm2, "mass": table.mass_g}
    wholes["pixel"] = pd.Series([*votes.values(), 0])
    shares = {f"share_by_{basis}": amount / amount.sum() for basis, amount in wholes.items()}
    return table.assign(**shares).sort_values("mass_g", ascending=False, kind="stable")


class Pictures:
    """The start of the belt in false colour, by each pixel's class, and by each object's."""

    def __init__(self, rows: int, columns: int, classes: tuple[str, ...]) -> None:
        self.colours = colours(classes)
        self._rgb = {name: to_rgb(colour) for name, colour in self.colours.items()}
        self._class_rgb = np.array([self._rgb[name] for name in classes])
        self.scene = np.zeros((rows, columns, 3), np.float32)
        self._pixels = np.full(self.scene.shape, BELT_RGB, np.float32)
        self._objects = self._pixels.copy()
        self._owner = np.zeros((rows, columns), np.int64)

    def draw(self, strip: Strip, reading: Reading, rows: Array, columns: Array) -> None:
        shown = rows < len(self.scene)
        if not shown.any():
            return
        place, objects = (rows[shown], columns[shown]), reading.result.objects
        bands = (np.array([0.8, 0.5, 0.2]) * len(strip.wavelength_nm)).astype(int)
        self.scene[place] = strip.reflectance[bands].T[shown] / REFLECTANCE_SCALE
        self._pixels[place] = self._class_rgb[reading.best_guess[shown]]
        owner = reading.owner[shown]
        self._objects[place] = np.array([self._rgb[each.material] for each in objects])[owner]
        self._owner[place] = np.array([each.id for each in objects])[owner]

    def figure(self) -> Figure:
        rows, columns = self._owner.shape
        borders = np.zeros((rows, columns), bool)
        borders[1:] |= (self._owner[1:] != self._owner[:-1]) & (self._owner[:-1] > 0)
        borders[:, 1:] |= (self._owner[:, 1:] != self._owner[:, :-1]) & (self._owner[:, :-1] > 0)
        panels = {
            "False colour": (self.scene / (np.percentile(self.scene, 99.5) + 1e-3)).clip(0, 1),
            "Best guess by pixel": self._pixels,
            "Material by object": np.where(borders[..., None], BELT_RGB, self._objects),
        }
        figure = Figure(figsize=(12, 0.5 + 4 * rows / columns), layout="constrained")
        for axes, (title, picture) in zip(figure.subplots(1, 3), panels.items(), strict=True):
            axes.imshow(picture)
            axes.set_title(title)
            axes.set_axis_off()
        return figure
