import tracemalloc
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import ndimage

from beltline.errors import InputError
from beltline.pipeline.blocks import Block
from beltline.pipeline.regions import DUST_PX
from beltline.pipeline.report import whole_objects
from beltline.schemas.wire import decode_strip, encode
from tests import belts
from tests.belts import BLACK, CUTTING, PET, PP, WIDTH, cut, cutter, pieces, record, scatter

SMALL_MESSAGES = replace(CUTTING, strip_bytes=120_000)


def count(picture):
    return ndimage.label(picture)[1]


def area(found):
    return sum(piece.area_px for piece in found)


def learnt_belt():
    knife = cutter()
    cut(record(scatter(300)), knife)
    return knife.belt


@given(st.lists(st.integers(0, 400), max_size=12))
@settings(max_examples=15)
def test_strips_do_not_depend_on_how_lines_arrive(chunks):
    raw = record(scatter(400))
    assert list(map(encode, cut(raw, chunks=chunks))) == list(map(encode, cut(raw)))


@given(st.integers(1, 600), st.integers(0, 99), st.floats(-0.05, 0.1))
@example(rows=4, seed=1, level=0)  # a piece lies along the edge in every row
@settings(max_examples=25)
def test_strips_tile_the_run_and_fit_a_message_whatever_the_load(rows, seed, level):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(rows, WIDTH)), 4)
    picture = (field > level).astype(int)
    strips = cut(record(picture, seed), cutter(SMALL_MESSAGES, learnt_belt()))
    spans = [decode_strip(encode(strip)).span for strip in strips]
    assert [span.sequence for span in spans] == list(range(len(spans)))
    assert [span.last for span in spans] == [False] * (len(spans) - 1) + [True]
    assert (spans[0].first_row, spans[-1].end_row) == (0, rows)
    assert all(a.end_row == b.first_row and a.ended_at <= b.started_at for a, b in pairwise(spans))
    assert max(len(encode(strip)) for strip in strips) <= SMALL_MESSAGES.strip_bytes
    sizes = np.bincount(ndimage.label(picture)[0].ravel())[1:]
    assert area(pieces(strips)) == pytest.approx(sizes[sizes >= DUST_PX].sum(), rel=0.01, abs=30)


def test_objects_do_not_depend_on_the_length_of_strips():
    raw = record(scatter(400))
    short, long = (pieces(cut(raw, cutter(replace(CUTTING, line_rate_hz=hz)))) for hz in (80, 640))
    assert {(p.id, p.area_px, p.material) for p in short} == {
        (p.id, p.area_px, p.material) for p in long
    }


def test_an_empty_belt_still_gives_tiny_strips():
    strips = cut(record(np.zeros((640, WIDTH), int)))
    assert len(strips) >= 10
    assert not pieces(strips)
    assert not any(s.span.unmeasured_rows or s.span.stopped_rows for s in strips)
    assert max(len(encode(strip)) for strip in strips) < 500


def test_pieces_as_dark_as_the_belt_are_found_by_their_spectrum():
    picture = scatter(300, materials=[BLACK])
    found = pieces(cut(record(picture)))
    assert [piece.best_guess for piece in found] == ["black"] * count(picture)
    assert area(found) == pytest.approx((picture > 0).sum(), rel=0.05)


@pytest.mark.parametrize("belt", [0.02, 0.15, 0.8, 0.3 * belts.dips(1450)])
def test_the_belt_is_learnt_whatever_its_colour(belt):
    picture = scatter(300)
    found = pieces(cut(record(picture, belt=belt)))
    assert len(found) == count(picture)
    assert area(found) == pytest.approx((picture > 0).sum(), rel=0.02)


def test_the_sides_of_the_conveyor_are_not_objects():
    picture = scatter(600)
    picture[:, :24] = 0
    scene = belts.reflectance(picture)
    scene[:, :, :10] = 0.4
    found = pieces(cut(belts.expose(scene)))
    assert (len(found), area(found)) == (count(picture), pytest.approx((picture > 0).sum(), 0.02))


def test_a_start_under_cover_is_not_measured_until_the_belt_shows():
    after = scatter(512)
    strips = cut(record(np.vstack([np.full((512, WIDTH), PP), after])))
    assert sum(strip.span.unmeasured_rows for strip in strips) == pytest.approx(512, abs=2)
    assert len(pieces(strips)) == count(after)


def test_a_start_under_cover_is_measured_with_the_kept_belt():
    strips = cut(record(np.full((512, WIDTH), PP)), cutter(belt=learnt_belt()))
    assert not any(strip.span.unmeasured_rows for strip in strips)
    assert area(pieces(strips)) == 512 * WIDTH


def test_a_fully_covered_belt_keeps_its_model_and_its_composition():
    cover = np.where(scatter(2400, materials=[PET]) > 0, PET, PP)
    knife = cutter(belt=(kept := learnt_belt()))
    found = pieces(cut(record(cover), knife))
    assert knife.belt is kept
    assert area(found) == cover.size
    assert area(p for p in found if p.material == "PET") == pytest.approx((cover == PET).sum(), 0.1)


def test_a_replaced_belt_is_learnt_anew():
    picture = scatter(300)
    found = pieces(cut(record(picture, belt=0.16), cutter(belt=learnt_belt())))
    assert len(found) == count(picture)


@pytest.mark.parametrize(("still_rows", "encoder"), [(1000, False), (40, True)])
def test_a_stopped_belt_adds_nothing_and_is_recorded(still_rows, encoder):
    picture = scatter(600)
    repeats = np.where(np.arange(600) == 300, still_rows + 1, 1)  # through the middle of discs
    raw = belts.expose(np.repeat(belts.reflectance(picture), repeats, axis=0))
    speed = np.r_[np.full(301, 1.92), np.zeros(still_rows), np.full(299, 1.92)]
    strips = cut(raw, speed_m_s=speed if encoder else np.nan)
    assert sum(strip.span.stopped_rows for strip in strips) == pytest.approx(still_rows, abs=5)
    assert len(pieces(strips)) == count(picture)
    assert area(pieces(strips)) == pytest.approx((picture > 0).sum(), rel=0.01)


@pytest.mark.parametrize("cutting", [CUTTING, SMALL_MESSAGES])
def test_an_object_longer_than_a_strip_counts_once_and_is_weighed_whole(cutting):
    picture = scatter(1800)
    picture[:, :24] = 0
    picture[20:1720, 6:18] = PET
    found = pieces(cut(record(picture), cutter(cutting)), {"PET": 2.0})
    whole = whole_objects(found)
    plank = whole.loc[whole.area_px.idxmax()]
    assert sum(piece.id == plank.id for piece in found) >= 3
    assert sum(piece.counted for piece in found) == len(whole) == count(picture)
    assert plank.mass_g == pytest.approx(1700 * 12 * 6 * 2.0 / 1000, rel=0.01)
    assert (plank.row, plank.column) == pytest.approx((869.5, 11.5), abs=1)


def test_an_encoder_sets_the_length_of_a_pixel():
    raw = record(scatter(300))
    slow, fast = (sum(p.area_mm2 for p in pieces(cut(raw, speed_m_s=v))) for v in (0.96, np.nan))
    assert slow == pytest.approx(fast / 2)


def test_memory_does_not_grow_with_the_run_or_with_a_stop():
    knife, moving = cutter(), record(scatter(384))
    still = np.repeat(moving[12:13], 384, axis=0)

    def peak_bytes(raw, times):
        tracemalloc.start()
        for _ in range(times):
            knife.push(Block(raw.copy(), np.zeros(384), np.full(384, np.nan)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(moving, 2)
    assert max(peak_bytes(moving, 20), peak_bytes(still, 20)) < 5 * moving.nbytes


def test_lines_too_large_for_a_message_are_refused():
    with pytest.raises(InputError, match="too large for a message"):
        cutter(replace(CUTTING, strip_bytes=10_000))
