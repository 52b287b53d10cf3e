"""Every method on Indian Pines' fixed split: accuracy, size and speed, as a Markdown table.

    python benchmarks/indian_pines.py ../shared/data/cubes/indian_pines MODELS [METHOD...]

Each method is fitted as by `train --whole-frame`, less its validation, and the test pixels are
read from the class map of `analyse --whole-frame`. Models and maps are kept in the folder MODELS,
so a second run only measures speed again. A method may come with one setting: `vit:epochs=30`.
"""

import re
import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score
from threadpoolctl import threadpool_limits

from beltline.cli import main as beltline
from beltline.formats.labels import read_labels
from beltline.models.file import load_model, save_model
from beltline.models.lessons.inputs import read_examples
from beltline.models.methods import methods_for
from beltline.models.training import fit
from beltline.models.validation.speed import FX17_SPECTRA_PER_S, spectra_per_s


def measure(label, examples, data, folder):
    method, *setting = re.split("[:=]", label)
    settings = {key: int(v) if v.isdigit() else v for key, v in pairwise(setting)}
    path, out = folder / f"{label}.model", folder / label
    if not path.exists():
        start = time.process_time()
        model = fit(examples, "nir", method, np.random.default_rng(0), **settings)
        save_model(replace(model, provenance={"fit_s": time.process_time() - start}), path)
    if not (out / "report.html").exists():
        arguments = ["analyse", data / "scene.hdr", "--model", path, "--out", out, "--whole-frame"]
        beltline(list(map(str, arguments)), standalone_mode=False)
    model, truth = load_model(path), read_labels(data / "test_labels.png")[0]
    guesses, names = read_labels(out / "pixels.hdr")
    truth, guesses = truth[truth > 0], [int(names[guess]) for guess in guesses[truth > 0]]
    speed = spectra_per_s(model, examples)
    return (
        f"`{label}`",
        f"{accuracy_score(truth, guesses):.1%}",
        f"{f1_score(truth, guesses, average='macro'):.3f}",
        f"{cohen_kappa_score(truth, guesses):.3f}",
        f"{path.stat().st_size / 1e6:.1f}",
        f"{model.provenance['fit_s']:.0f}",
        f"{float(f'{speed:.2g}'):,.0f}",
        f"{speed / FX17_SPECTRA_PER_S:.2g}",
    )


def main(data, folder, *methods):
    data, folder = Path(data), Path(folder)
    labels = [data / "train_labels.png"]
    examples = read_examples([str(data / "scene.hdr")], labels=labels, whole_frame=True)
    print("| Method | Right | Macro F1 | Kappa | MB | Fit, s | Spectra/s | FX17s |")
    print("|---" + "|--:" * 7 + "|")
    for method in methods or methods_for("nir"):
        print("|", " | ".join(measure(method, examples, data, folder)), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
