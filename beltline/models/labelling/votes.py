"""One label for each instance, by a vote of its pixels."""

import numpy as np
import pandas as pd

from beltline.spectra.arrays import Integers

BLOCK_ROWS = 512
# A wrong label does a model more harm than a missing one, so a close vote gives none.
LEAST_TURNOUT = 0.4  # the winner's share of an instance's pixels
LEAST_MAJORITY = 0.75  # and of those that a rule named


def vote(labels: Integers, instances: Integers, count: int, classes: list[str]) -> pd.DataFrame:
    """Give all of each instance its winner in `labels`, and 0 to the rest. A row per instance."""
    blocks = [np.s_[top : top + BLOCK_ROWS] for top in range(0, len(labels), BLOCK_ROWS)]
    votes, places = np.zeros((count + 1, len(classes) + 1), np.int32), np.zeros((count + 1, 2))
    for block in blocks:
        inside = instances[block] > 0
        owner = instances[block][inside]
        np.add.at(votes, (owner, labels[block][inside]), 1)
        np.add.at(places, owner, np.argwhere(inside) + np.array([block.start, 0]))
    area_px = votes.sum(axis=1)
    votes[:, 0] = 0
    most = votes.max(axis=1)
    clear = (most >= LEAST_TURNOUT * area_px) & (most >= LEAST_MAJORITY * votes.sum(axis=1))
    winner = np.where(clear, votes.argmax(axis=1), 0)
    for block in blocks:
        labels[block] = winner[instances[block]]
    return pd.DataFrame(
        {
            "id": np.arange(1, count + 1),
            "row": places[1:, 0] / area_px[1:],
            "column": places[1:, 1] / area_px[1:],
            "area_px": area_px[1:],
            "material": np.array(["", *classes])[winner[1:]],
            "agreement": most[1:] / area_px[1:],
        }
    )
