"""Small belts with known truth. A picture has 0 for belt, and 1, 2, ... for the materials."""

from functools import cache
from itertools import pairwise

import numpy as np
from scipy import ndimage
from spectral.io import envi

from beltline.models.training import train_on_spectra
from beltline.pipeline.blocks import Block
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.pipeline.strips import read_strip

NM = np.linspace(1000, 1700, 40)
WIDTH = 96
CUTTING = Cutting(line_rate_hz=640, pixel_width_mm=2, belt_speed_m_s=1.92)  # 2 x 3 mm pixels
START_S = 1_790_000_000


def dips(*centres_nm):
    return 1 - 0.6 * sum(np.exp(-(((NM - centre) / 35) ** 2)) for centre in centres_nm)


SPECTRA = {
    "PP": 0.5 * dips(1195, 1390),
    "PET": 0.6 * dips(1130, 1660),
    "black": 0.05 * (2 * dips(1290, 1540) - 0.7) / (2 * dips(1290, 1540) - 0.7).mean(),
}
PP, PET, BLACK = 1, 2, 3
_cells = np.random.default_rng(0).normal(size=(2, len(NM), WIDTH))
DARK = (200 + 10 * _cells[0]).astype(np.float32)
WHITE = (DARK + 3000 + 60 * _cells[1]).astype(np.float32)


def draw(text, scale=8):
    """`.` is belt, and `p`, `t` and `b` are PP, PET and black."""
    cells = [[".ptb".index(cell) for cell in row] for row in text.split()]
    picture = np.kron(cells, np.ones((scale, scale), int))
    return np.pad(picture, ((0, 0), (0, WIDTH - picture.shape[1])))


def scatter(rows, seed=0, materials=(PP, PET)):
    """Discs that do not touch: four across, in every 24 rows."""
    rng, picture = np.random.default_rng(seed), np.zeros((rows, WIDTH), int)
    y, x = np.ogrid[:rows, :WIDTH]
    for row in range(12, rows - 11, 24):
        for column in range(12, WIDTH, 24):
            disc = np.hypot(y - row - rng.uniform(-2, 2), x - column) < rng.uniform(4, 8)
            picture[disc] = rng.choice(materials)
    return picture


def reflectance(picture, seed=0, belt=0.05):
    palette = np.array([belt * np.ones(len(NM)), *SPECTRA.values()])
    texture = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=picture.shape), 2)
    return (palette[picture] * (1 + 0.6 * texture[..., None])).transpose(0, 2, 1)


def expose(scene, seed=0):
    noisy = scene + np.random.default_rng(seed + 1).normal(0, 0.005, scene.shape)
    return np.ascontiguousarray((DARK + (WHITE - DARK) * noisy).round().clip(0, 4095), np.uint16)


def record(picture, seed=0, belt=0.05):
    """Raw counts as (rows, bands, columns)."""
    return expose(reflectance(picture, seed, belt), seed)


def write_capture(folder, raw, name="belt"):
    folder.mkdir(parents=True, exist_ok=True)
    header = {"wavelength": NM.tolist(), "wavelength units": "nm", "fps": CUTTING.line_rate_hz}
    for prefix, rows in {"": raw, "DARKREF_": DARK[None], "WHITEREF_": WHITE[None]}.items():
        path = str(folder / f"{prefix}{name}.hdr")
        envi.save_image(path, rows.transpose(0, 2, 1), interleave="bil", metadata=header)
    return folder


@cache
def model():
    rng, names = np.random.default_rng(0), np.repeat(list(SPECTRA), 20)
    spectra = np.array([SPECTRA[name] for name in names]) * rng.uniform(0.7, 1.3, (60, 1))
    return train_on_spectra(NM, spectra + rng.normal(0, 0.001, spectra.shape), names)


def cutter(cutting=CUTTING, belt=None, line="belt", run="run"):
    return Cutter(line, run, cutting, (DARK, WHITE), NM, belt)


def cut(raw, knife=None, chunks=(), speed_m_s=np.nan):
    knife = knife or cutter()
    time_s = START_S + np.arange(len(raw)) / CUTTING.line_rate_hz
    lines = Block(raw, time_s, np.broadcast_to(speed_m_s, len(raw)))
    edges = [0, *sorted(chunks), len(raw)]
    pushes = [knife.push(lines[a:b]) for a, b in pairwise(edges)]
    return [strip for strips in pushes for strip in strips] + knife.finish()


def results(strips, given_kg_m2=None):
    return [read_strip(strip, model(), given_kg_m2 or {}).result for strip in strips]


def pieces(strips, given_kg_m2=None):
    return [piece for result in results(strips, given_kg_m2) for piece in result.objects]
