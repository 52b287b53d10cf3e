"""The papers' pipeline around any classifier of pixels: scale, classify, and let objects vote."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from beltline.errors import InputError, ModelMismatchError
from beltline.models.examples import Examples
from beltline.models.learners.network import softmax
from beltline.models.learners.onnx_graphs import Graph
from beltline.models.methods import Weights, folded
from beltline.models.methods.folded.object_head import fit_object_head, foreignness
from beltline.models.papers.lesson import Lesson, draw_lesson
from beltline.models.papers.scaling import Scaling, surround_usable
from beltline.spectra.arrays import Floats, Mask
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import Bands
from beltline.spectra.surroundings import Surroundings, lone_pixels

SCALINGS = ("snv", "bands", "both")  # for each camera; standardised; one and then the other

# From scaled (pixels, bands) to (pixels, classes): log-probabilities, up to a constant for a pixel.
Classify = Callable[[Floats, Surroundings], Floats]


@dataclass(frozen=True)
class Recipe:
    """A `Method`, given the two parts in which the papers' methods differ."""

    learn: Callable[[Lesson, np.random.Generator], Weights]
    ready: Callable[[Weights], Classify]
    scaling: str = "snv"
    patch_px: int = 1
    most_examples: int = 20_000
    epochs: int | None = None  # for a network, in place of its schedule's

    UNKNOWN_BETWEEN = folded.UNKNOWN_BETWEEN

    def __post_init__(self) -> None:
        if self.scaling not in SCALINGS:
            raise InputError(f"The scaling must be one of {SCALINGS}, not {self.scaling!r}.")

    def fit(self, examples: Examples, rng: np.random.Generator) -> Weights:
        scaling = Scaling(examples.bands, snv=self.scaling != "bands")
        lesson = draw_lesson(examples, scaling, self.patch_px // 2, self.most_examples, rng)
        if self.scaling != "snv":
            centre, spread = lesson.spectra.mean(axis=0), lesson.spectra.std(axis=0)
            spread = np.maximum(spread, 1e-3 * spread.max())  # a dead band has none
            scaling = replace(scaling, centre=centre, spread=spread)
            lesson = replace(lesson, pixels=(lesson.pixels - centre) / spread)
        learnt = self.learn(replace(lesson, epochs=self.epochs), rng)
        shared = scaling.weights | _unknown_test(examples, rng)
        sizes = {"bands": np.array(lesson.pixels.shape[1]), "classes": np.array(lesson.classes)}
        return learnt | shared | sizes

    def load(self, bands: Bands, weights: Weights) -> "Voting":
        scaling = Scaling.load(bands, weights)
        return Voting(scaling, self.ready(weights), self.patch_px // 2, weights)


def _unknown_test(examples: Examples, rng: np.random.Generator) -> Weights:
    """The papers have none, so every method takes the default's, and leaves its forest."""
    head = fit_object_head(examples, rng)
    return {name: head[name] for name in head.keys() - {"roots", "nodes", "thresholds"}}


@dataclass(frozen=True)
class Voting:
    scaling: Scaling
    classify: Classify
    rings: int
    weights: Weights

    @property
    def reach_px(self) -> int:
        """Where a patch leaves its region it shows copies, of pixels up to as far again."""
        return 2 * self.rings

    def score_pixels(self, pixels: Pixels) -> tuple[Floats, Mask]:
        if not (self.scaling.snv or self.weights["brightness_weight"]):
            raise ModelMismatchError(
                "The model goes by brightness, but learnt from spectra that are not reflectances "
                "from 0 to 1, as a camera's are. Train it again with --scaling both."
            )
        surroundings, usable = surround_usable(pixels, self.rings)
        spectra = self.scaling.of_pixels(pixels, np.flatnonzero(usable))
        found = self._probabilities(spectra, surroundings)
        probabilities = np.zeros((len(found), len(usable)), np.float32)
        probabilities[:, usable] = found
        return probabilities, usable

    def score_objects(self, spectra: Floats, votes: Floats | None) -> tuple[Floats, Floats]:
        if votes is None:
            alone = lone_pixels(len(spectra), self.rings)
            votes = self._probabilities(self.scaling.of_spectra(spectra), alone).T
        return votes, foreignness(self.weights, spectra.astype(np.float32))

    def _probabilities(self, spectra: Floats, surroundings: Surroundings) -> Floats:
        if not len(spectra):
            return np.empty((int(self.weights["classes"]), 0), np.float32)
        return softmax(np.array(self.classify(spectra, surroundings).T, np.float32, order="C"))


def by_spectrum(score: Callable[[Floats], Floats], batch: int = 1024) -> Classify:
    """For a classifier that takes no notice of neighbours."""

    def classify(spectra: Floats, _: Surroundings) -> Floats:
        return np.vstack([score(spectra[at : at + batch]) for at in range(0, len(spectra), batch)])

    return classify


def by_patch(score: Callable[[Floats], Floats], batch: int) -> Classify:
    """For one that takes (patches, side, side, bands)."""

    def classify(spectra: Floats, surroundings: Surroundings) -> Floats:
        batches = np.split(np.arange(len(spectra)), range(batch, len(spectra), batch))
        return np.vstack([score(spectra[surroundings.patches(centres)]) for centres in batches])

    return classify


def exported(batch: int) -> Callable[[Weights], Classify]:
    """For an ONNX network. It is fastest in batches that stay in the processor's cache."""
    return lambda weights: by_patch(Graph(weights["graph"]), batch)


def log_shares(shares: Floats) -> Floats:
    logarithms: Floats = np.log(shares + 1e-9)
    return logarithms
