import numpy as np
import pandas as pd

from tests import belts
from tests.test_docs import ROOT, blocks


def test_the_manuals_python_trains_predicts_and_analyses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, rng = np.repeat(list(belts.SPECTRA), 20), np.random.default_rng(0)
    spectra = np.repeat(list(belts.SPECTRA.values()), 20, 0) * rng.uniform(0.7, 1.3, (60, 1))
    table = pd.DataFrame(rng.normal(spectra, 0.001), columns=belts.NM)
    table.assign(material=names, sample=range(60)).to_csv("spectra.csv", index=False)
    table[::20].to_csv("today.csv", index=False)
    belts.write_capture(tmp_path / "capture", belts.record(belts.scatter(240)))

    found = {}
    for page in ("models.md", "methods.md"):
        exec("".join(blocks(ROOT / "docs" / page, "python")), found)

    assert found["answers"].material.tolist() == list(belts.SPECTRA)
    assert found["composition"].objects.sum() == 40
    assert (tmp_path / "analysis" / "report.html").exists()
    assert found["materials"] == names.tolist()
    assert list(found["contenders"]) == ["folded", "svm"]
