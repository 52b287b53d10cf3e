import numpy as np
from scipy import ndimage

from beltline.simulator import feeds
from beltline.simulator.feeds import BeltFeed, ProbeFeed
from beltline.simulator.lines import PE_PELLETS, PP_PACKAGING


def test_a_stopped_feed_runs_empty_and_its_truth_is_what_passed():
    feed = BeltFeed(PP_PACKAGING, np.random.default_rng(0))
    rows = [feed.until(3)]
    feed.stop()
    while not feed.finished:
        rows.append(feed.until(feed.time_s + 0.1))
    dark, white = (lines.mean(0) for lines in feed.references)
    load = ((np.concatenate(rows) - dark) / (white - dark)).mean(1) > 0.1
    assert not load[[0, -1]].any()
    assert 0.8 <= ndimage.label(load)[1] / feed.truth.objects.total() <= 1  # some touch


def test_the_upset_lowers_the_purity_at_the_stated_times():
    assert PP_PACKAGING.upsets_s(290) == [(40, 70), (280, 290)]
    feed = BeltFeed(PP_PACKAGING, np.random.default_rng(0))
    purities = []
    for start_s, end_s in ((0, 40), (40, 70), (70, 100)):
        feed.truth = feeds.Truth()
        for time_s in range(start_s, end_s):
            feed.until(time_s + 1)
        purities.append(100 * feed.truth.purity(["PP"]))
    before, during, after = purities
    assert during + 5 < PP_PACKAGING.least_purity_pct < min(before, after)


def test_a_probe_removes_only_its_own_old_files(tmp_path, monkeypatch):
    monkeypatch.setattr(feeds, "KEPT_FILES", 4)
    (tmp_path / "mine.txt").touch()
    for _ in range(2):
        ProbeFeed(PE_PELLETS, tmp_path, np.random.default_rng(0)).until(2)
    assert len([*tmp_path.glob("pellet-*")]) == 4
    assert (tmp_path / "mine.txt").exists()


def test_one_seed_never_repeats_a_file_which_would_not_be_counted(tmp_path):
    for _ in range(2):
        ProbeFeed(PE_PELLETS, tmp_path, np.random.default_rng(0)).until(1)
    assert len({path.read_text() for path in tmp_path.iterdir()}) == 10


def test_one_seed_gives_the_same_files_in_a_new_folder(tmp_path):
    def files(folder):
        ProbeFeed(PE_PELLETS, folder, np.random.default_rng(0)).until(1)
        return [path.read_text() for path in sorted(folder.iterdir())]

    assert files(tmp_path / "first") == files(tmp_path / "second")
