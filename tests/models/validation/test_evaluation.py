import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from beltline.models.validation.evaluation import grouped_splits, score_classes


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3)), min_size=1))
def test_splits_keep_groups_whole_and_every_class_in_training(rows):
    groups, labels = np.transpose(rows)
    tested = []
    for taught, held in grouped_splits(groups, labels, np.random.default_rng(0)):
        assert not set(groups[taught]) & set(groups[held])
        assert set(labels[taught]) == set(labels)
        tested += list(held)
    assert len(tested) == len(set(tested))


def test_every_row_is_tested_if_each_class_has_two_groups():
    groups = np.repeat(np.arange(12), 3)
    splits = grouped_splits(groups, groups % 6, np.random.default_rng(0))
    assert sum(len(held) for _, held in splits) == len(groups)


def test_an_unknown_object_goes_to_the_last_column_but_its_guess_is_scored():
    truth, guess, known = np.array([[0, 0, 1, 1], [0, 1, 1, 1], [1, 1, 1, 0]])
    scores = score_classes(truth, guess, known > 0, classes=2, folds=2)
    assert scores.confusion == ((1, 1, 0), (0, 1, 1))
    assert (scores.accuracy, scores.unknown_share) == (0.75, 0.25)
