import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from beltline.models.learners.forest import Forest, fit_forest


def test_the_stored_forest_votes_as_scikit_learn_does():
    known, asked = np.random.default_rng(0).normal(size=(2, 200, 5))
    labels = known[:, :3].argmax(1)
    ours = fit_forest(known, labels, 10, np.random.default_rng(1))
    seed = np.random.default_rng(1).integers(2**31)
    theirs = ExtraTreesClassifier(10, random_state=seed).fit(known, labels)
    np.testing.assert_allclose(Forest(ours, 5, 3).vote(asked), theirs.predict_proba(asked))
