import numpy as np
from sklearn.linear_model import RidgeCV

from beltline.simulator.teaching import melt_flow_samples
from beltline.spectra.preprocessing import snv


def test_a_good_regression_explains_about_two_thirds_of_the_melt_flow():
    taught, tested = (
        (snv(np.log(samples.spectra)), np.log(samples.melt_flow_g_10min))
        for samples in (melt_flow_samples(500, seed) for seed in (1, 2))
    )
    assert 0.58 < RidgeCV(np.logspace(-4, 1, 11)).fit(*taught).score(*tested) < 0.74
