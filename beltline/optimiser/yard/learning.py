"""What laboratory analyses of past heats say about each pile."""

from dataclasses import replace

import numpy as np

from beltline.optimiser.solver.problem import Reals
from beltline.optimiser.week import Content
from beltline.optimiser.yard.folder import Yard

MOST_HEATS = 300  # the last ones in the table: a pile's scrap changes with time
DOUBT = 0.3  # of a declared mean: how wrong it may be, as a standard deviation
DECLARED_HEATS = 10  # what a declared spread is worth
LABORATORY = 0.02  # an analysis's own error, as a share of it
OUTLIER_SD = 6


def taught(yard: Yard) -> Yard:
    """The yard with each pile's mean and spread updated."""
    charged, analyses = yard.records.charged, yard.records.analyses
    yields = np.array([pile.metal_yield for pile in yard.piles])
    contents, notes = [dict(pile.elements) for pile in yard.piles], list(yard.notes)
    if lone := len(analyses.keys() - charged.keys()):
        notes.append(f"{lone} analyses are of heats with no known charge, and are not used.")
    melted = [heat for heat in charged if any(charged[heat].mass_t.values())]
    before = dict(zip(melted[1:], melted, strict=False))
    for element in yard.piles[0].elements:
        found = {heat: pct[element] for heat, pct in analyses.items() if element in pct}
        if not (heats := [heat for heat in melted if heat in found][-MOST_HEATS:]):
            continue
        declared = [pile.elements[element] for pile in yard.piles]
        mass_t = np.array([[charged[h].mass_t.get(p.name, 0) for p in yard.piles] for h in heats])
        liquid_t = mass_t @ yields
        tapped = np.array([found[heat] for heat in heats])
        heel = np.array([found.get(before.get(heat, heat), found[heat]) for heat in heats])
        mean, sd, used = update(
            shares=mass_t * [content.recovery for content in declared] / liquid_t[:, None],
            analysed=tapped + (tapped - heel) * yard.furnace.heel_t / liquid_t,
            mean=np.array([content.pct for content in declared]),
            sd=np.array([content.sd for content in declared]),
        )
        moved = []
        for pile, own, old, pct, spread in zip(
            yard.piles, contents, declared, mean, sd, strict=True
        ):
            own[element] = Content(pct=pct, sd=spread, recovery=old.recovery)
            if abs(pct - old.pct) > 0.1 * old.pct:
                moved.append(f"{pile.name} from {old.pct:.3g} to {pct:.3g}%")
        notes.append(
            f"{used} analyses of {element} "
            + (f"move {', '.join(moved)}." if moved else "agree with the piles.")
            + (
                f" {len(heats) - used} more are too far off to believe."
                if used < len(heats)
                else ""
            )
        )
    piles = [
        p.model_copy(update={"elements": c}) for p, c in zip(yard.piles, contents, strict=True)
    ]
    return replace(yard, piles=piles, notes=notes)


def update(shares: Reals, analysed: Reals, mean: Reals, sd: Reals) -> tuple[Reals, Reals, int]:
    """Bayesian regression of analyses on the piles' shares, with spreads from its residuals.

    Returns means, spreads, and how many heats were believed. A pile in no heat stays as declared.
    """
    typical = np.median(shares @ mean) + 1e-6
    doubt = (DOUBT * mean) ** 2 + sd**2 + (0.1 * typical) ** 2
    laboratory = (LABORATORY * typical) ** 2
    variance, learnt = sd**2, mean
    believed = np.ones(len(analysed), bool)
    for _ in range(30):
        weight = believed / (shares**2 @ variance + laboratory)
        covariance = np.linalg.inv(np.diag(1 / doubt) + shares.T * weight @ shares)
        learnt = covariance @ (mean / doubt + shares.T @ (weight * analysed))
        surprise = (analysed - shares @ learnt) ** 2 + (shares @ covariance * shares).sum(axis=1)
        # A slipped decimal point must not move a pile; heats that are all off together must.
        size = surprise / (shares**2 @ variance + laboratory)
        believed = size <= OUTLIER_SD**2 * max(np.median(size), 1)
        weight = weight * believed
        explained = shares**2 * variance * weight[:, None]  # each pile's part in each heat's noise
        # Expected squared deviations, in units of the present variance, counted by that part.
        variance = (DECLARED_HEATS * sd**2 + variance * (explained.T @ (surprise * weight))) / (
            DECLARED_HEATS + explained.sum(axis=0)
        )
    # A mean is trusted only as far as it is known, so what moved it also widens its margin.
    unsure = np.minimum(np.diag(covariance), (learnt - mean) ** 2)
    return learnt.clip(0, 100), np.sqrt(variance + unsure).clip(0, 100), int(believed.sum())
