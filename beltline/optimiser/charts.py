"""The report's pictures."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from beltline.formats.colours import PALETTE, colours
from beltline.formats.page import literal

WIDTH_IN = 10


def _plain(text: object) -> str:
    """Matplotlib would read dollar signs as mathematics, and hide a label that starts with _."""
    return " " + literal(str(text))


def _along_heats(axes: Axes, heats: pd.DataFrame) -> None:
    """Mark the first heat of each day, or in a short schedule each heat."""
    labels = heats.heat if len(heats) <= 14 else heats.start.map(lambda t: f"{t:%a %d %b}")
    labels = labels.drop_duplicates().iloc[:: ceil(labels.nunique() / 14)]
    axes.set_xticks(labels.index, map(_plain, labels), fontsize=8)
    axes.set_xlim(-0.5, len(heats) - 0.5)
    axes.spines[["top", "right"]].set_visible(False)


def mix(heats: pd.DataFrame, charges: pd.DataFrame, piles: pd.DataFrame) -> Figure:
    classes = charges.pile.map(piles.set_index("pile").scrap_class)
    mass_t = charges.mass_t.groupby([charges.heat, classes]).sum().unstack().reindex(heats.heat)
    figure = Figure((WIDTH_IN, 3.2))
    axes = figure.subplots()
    edges, below, colour = np.arange(len(heats) + 1) - 0.5, np.zeros(len(heats)), colours(classes)
    for name in mass_t.columns:
        above = below + mass_t[name].fillna(0).to_numpy()
        axes.stairs(above, edges, baseline=below, fill=True, color=colour[name], label=_plain(name))
        below = above
    axes.set(ylabel="Scrap in each heat, t", ylim=(0, below.max() * 1.03))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8, reverse=True)
    _along_heats(axes, heats)
    return figure


def elements(heats: pd.DataFrame, contents: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH_IN, 0.5 + 1.6 * contents.element.nunique()))
    rows = figure.subplots(contents.element.nunique(), sharex=True, squeeze=False)[:, 0]
    edges = np.arange(len(heats) + 1) - 0.5
    for axes, (element, table) in zip(rows, contents.groupby("element", sort=False), strict=True):
        table = table.set_index("heat").reindex(heats.heat)
        axes.stairs(table.with_margin_pct, edges, fill=True, color=PALETTE[13], label="with margin")
        axes.stairs(table.expected_pct, edges, fill=True, color=PALETTE[0], label="expected")
        axes.stairs(table.limit_pct, edges, baseline=None, color=PALETTE[3], lw=1.5, label="limit")
        axes.set_ylabel(f"{_plain(element)}, %")
        _along_heats(axes, heats)
    rows[0].legend(
        loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8, reverse=True
    )
    return figure
