import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from beltline.models.labelling.masks import find_instances
from beltline.models.labelling.tiles import stitch
from beltline.models.labelling.votes import vote


def drawn(text):
    """A character is 6 x 6 pixels."""
    cells = [[int(cell) for cell in row.replace(".", "0")] for row in text.split()]
    return np.kron(cells, np.ones((6, 6), int))


def same_partition(one, other):
    pairs = np.unique(np.c_[one.ravel(), other.ravel()], axis=0)
    one_to_one = len(pairs) == len(np.unique(one)) == len(np.unique(other))
    return one_to_one and np.array_equal(one > 0, other > 0)


TRUTH = drawn("""
    1122....
    1122..33
    ..4...33
    ..4.....
""")


def model(*wrong, score=0.9):
    """Answers with the true mask, a pixel too small, and with wrong ones that it likes better."""

    def prompt(points):
        for row, column in points:
            masks = [ndimage.binary_erosion(TRUTH[row, column] == TRUTH), *wrong]
            yield np.array(masks), np.array([score] + [0.99] * len(wrong))

    return prompt


def test_touching_pieces_are_found_to_their_edges_and_stray_masks_are_dropped():
    found = find_instances(model(TRUTH >= 0, TRUTH == 0), TRUTH > 0)
    assert same_partition(found, TRUTH)


def test_what_the_belt_mask_leaves_out_is_no_instance():
    load = (TRUTH > 0) & (TRUTH != 3)
    assert same_partition(find_instances(model(TRUTH == 3), load), TRUTH * load)


def test_doubtful_masks_give_no_instance():
    assert not find_instances(model(score=0.2), TRUTH > 0).any()


@given(st.integers(0, 100), st.integers(1, 150), st.integers(1, 150), st.integers(20, 80))
def test_instances_do_not_depend_on_the_tiles(seed, rows, columns, tile_px):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(rows, columns)), 3)
    truth, _ = ndimage.label(field > 0, np.ones((3, 3)))
    found = np.zeros(truth.shape, np.uint32)
    count = stitch(lambda tile: ndimage.label(truth[tile], np.ones((3, 3)))[0], found, tile_px)
    assert same_partition(found, truth * (np.bincount(truth.ravel()) >= 10)[truth])
    assert count == found.max() == len(np.unique(found[found > 0]))


def test_touching_pieces_stay_apart_across_tiles():
    found = np.zeros(TRUTH.shape, np.uint32)
    assert stitch(TRUTH.__getitem__, found, 10) == 4
    assert same_partition(found, TRUTH)


def test_only_a_clear_vote_labels_an_instance():
    instances = drawn("11111 22222 33333 .....")
    labels = drawn("11121 11222 2.... 11111")
    table = vote(labels, instances, 3, ["PP", "PE"])
    assert np.array_equal(labels, instances == 1)
    assert table.material.tolist() == ["PP", "", ""]
    assert table.agreement.tolist() == [0.8, 0.6, 0.2]
    assert (table.row.tolist(), table.area_px.tolist()) == ([2.5, 8.5, 14.5], [180] * 3)
