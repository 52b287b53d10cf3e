"""The pictures from which a user writes rules, and checks them."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, to_rgb
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch, Rectangle
from scipy import ndimage

from beltline.formats.colours import GREYS, colours
from beltline.formats.page import literal
from beltline.models.labelling.rules import Range, Rules
from beltline.spectra.arrays import Array, Floats, Integers, Mask

FEWEST_ROWS = 128
POSITION_BINS, DEPTH_BINS = 140, 50
BELT = "#14171c"


def pictured_rows(load: Mask) -> slice:
    """The square stretch of belt with the most load."""
    rows = min(max(load.shape[1], FEWEST_ROWS), len(load))
    before = np.r_[0, load.sum(axis=1).cumsum()]
    top = int((before[rows:] - before[:-rows]).argmax())
    return slice(top, top + rows)


class Survey:
    """One range's maps over the pictured rows, and its histogram over all."""

    def __init__(self, range_nm: Range, shown: slice, columns: int) -> None:
        self.range_nm, self._top = range_nm, shown.start
        self._maps = np.full((2, shown.stop - shown.start, columns), np.nan, np.float32)
        self._edges = np.linspace(*range_nm, POSITION_BINS + 1), np.linspace(0, 1, DEPTH_BINS + 1)
        self.counts = np.zeros((POSITION_BINS, DEPTH_BINS))

    def add(self, rows: slice, maps: Floats) -> None:
        self.counts += np.histogramdd(maps[:, np.isfinite(maps[0])].T, self._edges)[0]
        places = np.arange(rows.start, rows.stop) - self._top
        shown = (places >= 0) & (places < self._maps.shape[1])
        self._maps[:, places[shown]] = maps[:, shown]

    def figure(self, rules: Rules | None) -> Figure:
        figure = Figure(figsize=(11, 9), layout="constrained")
        axes = figure.subplot_mosaic("pd;hh;cc", height_ratios=(4.5, 1, 2.8))
        for key, values, title, palette, (low, high) in (
            ("p", self._maps[0], "Position (nm)", "turbo", self.range_nm),
            ("d", self._maps[1], "Depth", "viridis", (0, None)),
        ):
            shades = colormaps[palette].with_extremes(bad=BELT)
            figure.colorbar(_show(axes[key], title, values, cmap=shades, vmin=low, vmax=high))
        axes["h"].stairs(self.counts.sum(axis=1), self._edges[0], fill=True, color="#5b6675")
        axes["h"].set(ylabel="Pixels", xlim=self.range_nm, xticklabels=[])
        scale = LogNorm(0.3, max(self.counts.max(), 2))
        axes["c"].pcolormesh(*self._edges, self.counts.T, cmap="Greys", norm=scale)
        axes["c"].set(xlabel="Position of the minimum (nm)", ylabel="Depth")
        axes["c"].minorticks_on()
        if rules:
            self._draw_rules(axes["c"], rules)
        return figure

    def _draw_rules(self, axes: Axes, rules: Rules) -> None:
        palette, boxes = colours(rules.classes), {}
        for material, rule in zip(rules.materials, rules.rules, strict=True):
            for minimum in (each for each in rule.minima if each.range_nm == self.range_nm):
                low, high = minimum.position_nm or self.range_nm
                size = high - low, minimum.most_depth - minimum.least_depth
                box = Rectangle((low, minimum.least_depth), *size, fill=False, linewidth=2)
                box.set_edgecolor(palette[material])
                boxes[literal(material)] = axes.add_patch(box)
        if boxes:
            axes.legend(boxes.values(), boxes, loc="upper right")


def scene_figure(
    picture: Array,
    load: Mask,
    classes: list[str],
    by_pixel: Integers,
    voted: Integers,
    instances: Integers | None,
) -> Figure:
    palette = colours(classes)
    legend = {"no label": GREYS["unknown"]} | {name: palette[name] for name in classes}
    shades = np.array([*map(to_rgb, [*legend.values(), BELT])])
    panels = {"The belt": picture}
    if classes:
        panels["Rules, by pixel"] = shades[np.where(load, by_pixel, len(legend))]
    if instances is not None:
        borders = ndimage.maximum_filter(instances, 2) > instances
        panels["Instances"] = colormaps["tab20"](instances * 7 % 20)[..., :3]
        panels["Instances"][instances == 0] = to_rgb(BELT)
        if classes:
            panels["Labels, after the vote"] = shades[np.where(load & ~borders, voted, len(legend))]
    rows = (len(panels) + 1) // 2
    height = 5.5 * min(max(len(load) / load.shape[1], 0.3), 1)
    figure = Figure(figsize=(11, 0.6 + rows * height), layout="constrained")
    for place, (title, panel) in enumerate(panels.items(), start=1):
        _show(figure.add_subplot(rows, 2, place), title, panel)
    if classes:
        swatches = [Patch(color=colour) for colour in legend.values()]
        figure.legend(swatches, [*map(literal, legend)], loc="outside lower center", ncols=8)
    return figure


def _show(axes: Axes, title: str, image: Array, **style: Any) -> AxesImage:
    axes.set_title(title)
    axes.set_axis_off()
    return axes.imshow(image, interpolation="nearest", **style)
