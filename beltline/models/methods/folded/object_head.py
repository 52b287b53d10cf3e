"""Names a whole object from its mean NIR spectrum, and measures how foreign that is."""

import numpy as np

from beltline.models.examples import Examples
from beltline.models.learners.augmentation import vary
from beltline.models.learners.forest import fit_forest
from beltline.models.learners.novelty import discount_usual_variation, nearest_distance, remember
from beltline.models.methods import Weights
from beltline.spectra.arrays import Floats, Integers, kernel
from beltline.spectra.preprocessing import Bands, noise_level, savitzky_golay, unit_rms

TREES = 80
COPIES = 2000
FINE_NM, BROAD_NM = 48, 68  # windows of about the width of an overtone band
FAINT = 0.01  # of the brightness: a shape much fainter than this is not blown up to full size
CONTINUUM = 0.3  # its weight in the unknown test, beside the absorption bands


def fit_object_head(examples: Examples, rng: np.random.Generator) -> Weights:
    bands, spectra = examples.bands, examples.spectra
    blocks = [
        _filters(bands, camera, FINE_NM)[order] for camera in bands.cameras for order in (1, 2)
    ]
    levels = np.transpose([_mean_of(bands, camera) for camera in bands.cameras])
    head: Weights = {
        "derivatives": np.hstack(blocks, dtype=np.float32),
        "derivative_edges": np.cumsum([0] + [block.shape[1] for block in blocks]),
        "levels": levels.astype(np.float32),
        # Brightness can be compared with a camera's only if the spectra are reflectances.
        "brightness_weight": np.array(examples.is_reflectance, np.float32),
    }
    copies, labels = vary(examples, max(COPIES, 250 * len(examples.classes)), rng)
    noise = 0.03 * rng.random((len(copies), 1)) * copies.std(axis=1, keepdims=True)
    copies += noise * rng.standard_normal(copies.shape)
    head |= fit_forest(describe(head, copies), labels, TREES, rng)

    broad = [_filters(bands, camera, BROAD_NM) for camera in bands.cameras]
    outline = np.hstack([*(np.hstack([CONTINUUM * f[0], f[2]]) for f in broad), 4 * FAINT * levels])
    outlines = unit_rms(spectra @ outline)
    discount = discount_usual_variation(outlines, examples.labels)
    return head | {
        "outline": outline.astype(np.float32),
        "discount": discount.astype(np.float32),
        "remembered": remember(outlines @ discount, examples.labels, rng),
    }


def describe(head: Weights, spectra: Floats) -> Floats:
    """Each camera's slopes and curvatures at unit size, their sizes, and its brightness."""
    derivatives, levels = spectra @ head["derivatives"], spectra @ head["levels"]
    return _describe(
        derivatives, head["derivative_edges"], levels, float(head["brightness_weight"])
    )


@kernel
def _describe(derivatives: Floats, edges: Integers, levels: Floats, brightness: float) -> Floats:
    (count, width), cameras = derivatives.shape, levels.shape[1]
    if len(edges) != 2 * cameras + 1 or edges.min() < 0 or edges.max() > width:
        raise ValueError("expected a slope and a curvature for each camera")
    features = np.zeros((count, width + 3 * cameras), derivatives.dtype)
    for row in range(count):
        for block in range(2 * cameras):
            values = derivatives[row, edges[block] : edges[block + 1]]
            level, squares = abs(levels[row, block // 2]), 0.0
            for x in range(len(values)):
                squares += values[x] ** 2
            size, floor = np.sqrt(squares / len(values)), FAINT * level + 1e-30
            scaled, scale = features[row, edges[block] :], 1 / np.hypot(size, floor)
            for x in range(len(values)):
                scaled[x] = values[x] * scale
            features[row, width + block] = np.log1p(size / floor)
            features[row, width + 2 * cameras + block // 2] = brightness * level
    return features


def foreignness(head: Weights, spectra: Floats) -> Floats:
    """The distance to the nearest training spectrum, less what the object's own noise explains."""
    outlines = spectra @ head["outline"]
    nearest = nearest_distance(unit_rms(outlines) @ head["discount"], head["remembered"])
    gain = np.vdot(head["outline"], head["outline"])
    noise = gain * noise_level(spectra) ** 2 / (np.vecdot(outlines, outlines) + 1e-30)
    # Noise excuses half of a distance at most, or noise alone would pass for anything.
    distance: Floats = np.sqrt(np.maximum(nearest**2 - noise, nearest**2 / 4))
    return distance


def _mean_of(bands: Bands, camera: slice) -> Floats:
    weights = np.zeros(len(bands.axis))
    weights[camera] = 1 / (camera.stop - camera.start)
    return weights


def _filters(bands: Bands, camera: slice, window_nm: float) -> list[Floats]:
    """Matrices for one camera's centred spectrum, slope and curvature, all as reflectance."""
    count = camera.stop - camera.start
    spanned = window_nm / np.median(np.diff(bands.axis[camera]))
    half = int(np.clip(spanned / 2, 2, max(2, count // 12)))
    kept = np.flatnonzero(bands.selected[camera])[:: max(1, half // 2)]
    matrices = []
    for order in range(3):
        matrix = np.zeros((len(bands.axis), len(kept)))
        matrix[camera] = savitzky_golay(count, 2 * half + 1, order)[:, kept] * half**order
        matrices.append(matrix - matrix.sum(axis=0) * _mean_of(bands, camera)[:, None])
    return matrices
