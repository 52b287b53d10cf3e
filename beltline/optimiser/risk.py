"""The chance that a heat misses its specification, by simulation."""

import numpy as np

from beltline.optimiser.solver.problem import Reals, contents
from beltline.optimiser.week import Week

DRAWS = 4000


def bad_heat_chance(week: Week, mass_t: Reals, allowed: Reals) -> Reals:
    """For each heat, from its tonnes by pile and its allowance by element, in % x t.

    Contents are log-normal, since a stray motor adds more copper than any luck takes away.
    """
    mean, sd = contents(week)
    spread = np.sqrt(np.log1p((sd / mean.clip(1e-9)) ** 2))[..., None]
    normal = np.random.default_rng(0).standard_normal((*mean.shape, DRAWS))
    drawn = mean[..., None] * np.exp(spread * normal - spread**2 / 2)
    pairs = zip(mass_t, allowed, strict=True)
    return np.array([(t @ drawn > most[:, None] + 1e-6).any(axis=0).mean() for t, most in pairs])
