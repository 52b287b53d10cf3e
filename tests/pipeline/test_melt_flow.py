from dataclasses import replace

import numpy as np
import pytest

from beltline.errors import InputError, ModelMismatchError
from beltline.models.file import save_model
from beltline.models.properties.file import save_property_model
from beltline.pipeline.melt_flow import Grader
from beltline.schemas.melt_flow import MeltFlow
from beltline.schemas.plant import Plant
from beltline.schemas.wire import decode_result, encode
from beltline.streams.agents import Agents
from tests import belts, resins

PICTURE = belts.draw("""
    ............
    .pp..pp..tt.
    .pp..pp..tt.
    ............
    .pp..pp.....
    .pp..pp.....
    ............
""")
RATES = [4, 9, 20, 45]


@pytest.fixture
def agents(tmp_path):
    save_model(belts.model(), tmp_path / "classes")
    save_property_model(resins.model(), tmp_path / "rates")

    def make(**melt_flow):
        scanner = {"model": "classes", "pixel_width_mm": 2, "belt_speed_m_s": 1.92}
        line = {"target": "PP", "scanner": scanner, "melt_flow": {"model": "rates"} | melt_flow}
        return Agents(Plant.model_validate({"lines": {"belt": line}}, context={"folder": tmp_path}))

    return make


def results(agents, spectra):
    strips = belts.cut(resins.record(np.pad(PICTURE, ((0, 256), (0, 0))), spectra))
    return [agents.strip(encode(strip)) for strip in strips]


def objects(results):
    found = [piece for result in results for piece in result.objects]
    return sorted(found, key=lambda piece: (round(piece.row / 8), piece.column))


def test_each_object_of_the_polymer_gets_a_rate_an_interval_and_a_grade(agents):
    *found, pet, third, fourth = objects(results(agents(), resins.spectra(RATES, blur=0)))
    found += third, fourth
    assert [piece.grade for piece in found] == ["under 6", "6 to 12", "12 to 32", "32 to 60"]
    assert [piece.melt_flow for piece in found] == pytest.approx(RATES, rel=0.25)
    assert all(piece.melt_flow_low < piece.melt_flow < piece.melt_flow_high for piece in found)
    assert (pet.material, pet.melt_flow, pet.grade) == ("PET", None, None)


def test_grades_follow_the_plants_thresholds_in_any_order(agents):
    found = objects(results(agents(thresholds=[30, 2.5]), resins.spectra(RATES, blur=0)))
    assert {piece.grade for piece in found} == {"2.5 to 30", "30 and over", None}


def test_an_object_outside_the_domain_gets_no_value(agents):
    spectra = resins.spectra(RATES, blur=0)
    spectra[0] *= 1 - 0.08 * np.exp(-(((resins.NM - 1550) / 40) ** 2))  # a filler
    filled, plain, *_ = objects(results(agents(), spectra))
    assert (filled.material, filled.grade, filled.melt_flow) == ("PP", "unknown", None)
    assert plain.melt_flow


def test_only_a_result_with_grades_carries_its_models_errors_and_they_survive_the_wire(agents):
    for result in results(agents(), resins.spectra(RATES)):
        received = decode_result(encode(result))
        assert received.objects == result.objects
        assert bool(received.grading) == any(piece.grade for piece in result.objects)
        if received.grading:
            assert received.grading.measured == pytest.approx(result.grading.measured)
            assert received.grading.key == result.grading.key


@pytest.mark.parametrize(
    "change",
    [{"thresholds": (12.0, 6.0)}, {"estimated": (1.0,)}, {"measured": (0.0, *range(1, 60))}],
)
def test_a_result_with_an_unsound_grading_is_refused(agents, change):
    result = next(each for each in results(agents(), resins.spectra(RATES)) if each.grading)
    with pytest.raises(InputError, match="unsound"):
        decode_result(encode(replace(result, grading=replace(result.grading, **change))))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"model": "classes"}, "holds a classifier"),
        ({"model": "absent"}, "does not exist"),
        ({"material": "HDPE"}, "no such class"),
    ],
)
def test_a_melt_flow_model_that_does_not_suit_stops_the_worker(agents, setting, message):
    with pytest.raises(ModelMismatchError, match=f"lines.belt.melt_flow: .*{message}"):
        agents(**setting)


def test_a_model_of_only_two_rates_is_refused_before_it_grades():
    held_out = resins.model().held_out
    two_rates = replace(held_out, measured=np.where(held_out.measured > 15, 25.0, 4.0))
    with pytest.raises(ModelMismatchError, match="samples of more grades"):
        Grader(replace(resins.model(), held_out=two_rates), MeltFlow(model="rates"))
