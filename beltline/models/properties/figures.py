"""The pictures in a property's comparison."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from beltline.formats.colours import PALETTE
from beltline.formats.page import literal
from beltline.models.properties.samples import Samples
from beltline.spectra.arrays import Floats

GREY = "#9aa3ad"


def agreement(samples: Samples, estimated: Floats) -> Figure:
    figure = Figure(figsize=(12, 3.9), layout="constrained")
    against, residuals, spread = figure.subplots(1, 3)
    errors, target = estimated - samples.values, literal(samples.target)
    for number, finish in enumerate(np.unique(samples.finishes)):
        rows = samples.finishes == finish
        colour = PALETTE[number % len(PALETTE)]
        against.plot(samples.values[rows], estimated[rows], ".", c=colour, label=literal(finish))
        residuals.plot(estimated[rows], errors[rows], ".", c=colour)
    against.axline((samples.values.mean(),) * 2, slope=1, c=GREY, zorder=0)
    against.set(xlabel=f"Measured {target}", ylabel="Predicted", title="Predicted against measured")
    if samples.finishes[0]:
        against.legend(frameon=False)
    residuals.axhline(0, c=GREY, zorder=0)
    residuals.set(xlabel=f"Predicted {target}", ylabel="Predicted − measured", title="Residuals")
    spread.hist(errors, 25, color=PALETTE[0])
    spread.set(xlabel="Predicted − measured", ylabel="Spectra", title="Their distribution")
    return figure


def bands(samples: Samples, importance: dict[str, "pd.Series[float]"]) -> Figure:
    figure = Figure(figsize=(12, 3.9), layout="constrained")
    spectrum, shares = figure.subplots(2, sharex=True, height_ratios=(1, 2))
    spectrum.plot(samples.bands.axis, samples.spectra.mean(axis=0), c=GREY)
    spectrum.set_ylabel("Mean spectrum")
    for number, (finish, each) in enumerate(importance.items()):
        colour = PALETTE[number % len(PALETTE)]
        shares.plot(each.index, 100 * each, c=colour, label=literal(finish), drawstyle="steps-mid")
    if len(importance) > 1:
        shares.legend(frameon=False)
    unit = "Wavelength (nm)" if samples.sensor == "nir" else "Raman shift (cm⁻¹)"
    shares.set(xlabel=unit, ylabel="Importance (%)")
    return figure
