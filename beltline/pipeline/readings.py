"""The Raman readings of one object in, its verdict out."""

import numpy as np

from beltline.models.classifier import Classifier
from beltline.models.classify import judge_spectra
from beltline.schemas.records import Piece, Readings, Result


def judge_readings(readings: Readings, model: Classifier) -> Result:
    one_object = np.zeros(len(readings.intensity), int)
    verdict = judge_spectra(model, readings.shift_per_cm, readings.intensity, one_object)
    piece = Piece(
        id=1,
        material=verdict.materials(model.classes)[0],
        best_guess=model.classes[verdict.best_guess[0]],
        confidence=float(verdict.confidence[0]),
        novelty=float(verdict.novelty[0]),
    )
    return Result(readings.span, model.digest, [piece])
