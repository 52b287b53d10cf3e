"""Fitted regressors as plain arrays. They run on NumPy alone, and load without pickle."""

from dataclasses import dataclass

import numpy as np

from beltline.models.properties.features import Scaling, preprocess
from beltline.spectra.arrays import Floats, Integers
from beltline.spectra.preprocessing import Bands


@dataclass(frozen=True)
class Linear:
    slopes: Floats
    offset: float

    def __call__(self, features: Floats) -> Floats:
        return features @ self.slopes + self.offset


@dataclass(frozen=True)
class Median:
    def __call__(self, features: Floats) -> Floats:
        middle: Floats = np.median(features, axis=1)
        return middle


@dataclass(frozen=True)
class Kernel:
    shape: str  # "matern", "rbf" or "cubic"
    gamma: float
    anchors: Floats
    output: Linear

    def __call__(self, features: Floats) -> Floats:
        return self.output(similarity(self.shape, self.gamma, features, self.anchors))


@dataclass(frozen=True)
class Network:
    layers: tuple[Floats, ...]  # with ReLU between them
    biases: tuple[Floats, ...]

    def __call__(self, features: Floats) -> Floats:
        for layer, bias in zip(self.layers[:-1], self.biases, strict=False):
            features = np.maximum(features @ layer + bias, 0)
        return (features @ self.layers[-1] + self.biases[-1])[:, 0]


@dataclass(frozen=True)
class Trees:
    """The sum of some trees, whose nodes lie in one set of arrays. A leaf is its own child."""

    roots: Integers
    feature: Integers
    threshold: Floats  # up to it, go left
    children: Integers  # (nodes, 2)
    value: Floats
    offset: float

    def __call__(self, features: Floats) -> Floats:
        features, rows = features.astype(np.float32), np.arange(len(features))[:, None]
        nodes = np.tile(self.roots, (len(features), 1))
        for _ in self.feature:
            right = features[rows, self.feature[nodes]] > self.threshold[nodes]
            above, nodes = nodes, self.children[nodes, right.view(np.int8)]
            if np.array_equal(above, nodes):
                break
        total: Floats = self.value[nodes].sum(axis=1) + self.offset
        return total


Curve = Linear | Median | Kernel | Network | Trees


@dataclass(frozen=True)
class Scale:
    """The scale on which a curve is fitted: the value or its logarithm, standardised."""

    log: bool
    centre: float
    spread: float
    limits: tuple[float, ...]  # a curve is not trusted beyond them

    @classmethod
    def of(cls, values: Floats, log: bool) -> "Scale":
        margin = 0.1 * np.ptp(values)
        limits = np.array([values.min() - margin, values.max() + margin])
        if values.min() > 0:  # so that estimates stay positive too
            limits[0] = max(limits[0], 0.8 * values.min())
        if log:
            values, limits = np.log(values), np.log(limits)
        return cls(log, float(values.mean()), float(values.std()) or 1.0, tuple(limits.tolist()))

    def forward(self, values: Floats) -> Floats:
        return ((np.log(values) if self.log else values) - self.centre) / self.spread

    def back(self, fitted: Floats) -> Floats:
        values: Floats = np.clip(fitted * self.spread + self.centre, self.limits[0], self.limits[1])
        return np.exp(values) if self.log else values


@dataclass(frozen=True)
class Member:
    pipeline: str
    scaling: Scaling
    curve: Curve
    scale: Scale


@dataclass(frozen=True)
class Ensemble:
    """Spectra in, values out. A single regressor is an ensemble of one."""

    reference: Floats  # the mean training spectrum
    members: tuple[Member, ...]
    combine: Curve
    scale: Scale  # of what `combine` takes and gives

    def __call__(self, bands: Bands, spectra: Floats) -> Floats:
        return self.scale.back(self.combine(self.opinions(bands, spectra)))

    def opinions(self, bands: Bands, spectra: Floats) -> Floats:
        pipelines = {member.pipeline for member in self.members}
        seen = {name: preprocess(bands, spectra, name, self.reference) for name in pipelines}
        values = [m.scale.back(m.curve(m.scaling(seen[m.pipeline]))) for m in self.members]
        return self.scale.forward(np.column_stack(values))


def similarity(shape: str, gamma: float, features: Floats, anchors: Floats) -> Floats:
    products = features @ anchors.T
    if shape == "cubic":
        return (gamma * products + 1) ** 3
    lengths = np.einsum("ij,ij->i", features, features), np.einsum("ij,ij->i", anchors, anchors)
    squares = gamma * (lengths[0][:, None] + lengths[1] - 2 * products).clip(0)
    apart = np.sqrt(3 * squares)
    alike: Floats = np.exp(-squares) if shape == "rbf" else (1 + apart) * np.exp(-apart)
    return alike
