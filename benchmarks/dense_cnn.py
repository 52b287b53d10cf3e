"""The steel paper's 2D-CNN over a capture, beside the same weights patch by patch, on one core.

    python benchmarks/dense_cnn.py CAPTURE...

A capture is a folder with `labels.hdr` beside it. The network is trained on it briefly, and then
each side goes from the packed foreground of every strip to class probabilities. The peers get
the same patches, and run in PyTorch and in ONNX Runtime at the best of several batch sizes.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from beltline.formats.capture import open_capture
from beltline.models.learners.onnx_graphs import Graph
from beltline.models.lessons.inputs import read_examples
from beltline.models.methods import cnn_2d
from beltline.models.papers import layers
from beltline.models.papers.descent import Schedule, descend, export
from beltline.models.papers.recipe import by_patch
from beltline.pipeline.analysis import NO_TIME
from beltline.pipeline.captures import cut_capture, survey_belt
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.spectra.pixels import Pixels
from beltline.spectra.runs import paint_runs

ROUNDS = 3
BATCHES = (16, 64, 256)


def strips(path):
    capture, cutting = open_capture(path), Cutting(670, 1.0, 0.67)
    references, belt = (capture.dark, capture.white), survey_belt(capture, None)
    cutter = Cutter("", "", cutting, references, capture.wavelength_nm, belt)
    return [
        Pixels(paint_runs(s.runs, len(s.rows), s.columns), s.reflectance, s.wavelength_nm)
        for s in cut_capture(capture, cutter, cutting, NO_TIME)
        if len(s.runs)
    ]


def scorers(path):
    """Beltline's scorer, and each peer's network."""
    peers = {}

    def learn(lesson, rng):
        network = descend(layers.cnn_2d, lesson, Schedule(2, most_on_cpu=20_000), rng)
        peers["PyTorch"] = lambda patches: network(torch.from_numpy(patches)).numpy()
        peers["ONNX Runtime"] = Graph(export(network, lesson)["graph"])
        return cnn_2d.unpack(network)

    examples = read_examples([str(path)], labels=[path.with_name("labels.hdr")])
    weights = replace(cnn_2d.method, learn=learn).fit(examples, np.random.default_rng(0))
    return cnn_2d.method.load(examples.bands, weights), peers


@torch.inference_mode()
def run(scorer, batches):
    start = time.process_time()
    probabilities = [scorer.score_pixels(pixels)[0] for pixels in batches]
    return time.process_time() - start, np.hstack(probabilities)


def measure(path):
    (dense, peers), batches = scorers(path), strips(path)
    sides = {"Beltline": dense}
    for name, network in peers.items():
        options = [replace(dense, classify=by_patch(network, batch)) for batch in BATCHES]
        sides[name] = min(options, key=lambda scorer: run(scorer, batches[:1])[0])
    rounds = [{name: run(side, batches) for name, side in sides.items()} for _ in range(ROUNDS)]
    best_s = {name: min(each[name][0] for each in rounds) for name in sides}
    ours = rounds[0]["Beltline"][1]
    print(f"{path}: {ours.shape[1]:,} foreground pixels of {len(batches[0].wavelength_nm)} bands")
    for name, (_, probabilities) in rounds[0].items():
        print(
            f"  {name:12} {ours.shape[1] / best_s[name]:9,.0f} spectra/s"
            f"  {best_s[name] / best_s['Beltline']:5.1f} times as long"
            f"  {np.sum(probabilities.argmax(0) != ours.argmax(0))} other answers"
            f"  probabilities within {np.abs(probabilities - ours).max():.0e}"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        for argument in sys.argv[1:]:
            measure(Path(argument))
