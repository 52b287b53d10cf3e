"""A transformer over a spectrum's bands, at the sizes of SpectralFormer (Hong et al., 2022)."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from beltline.models.methods import Weights
from beltline.models.papers.descent import Schedule, descend, export
from beltline.models.papers.lesson import Lesson

WIDTH = 64
DEPTH = 5
HEADS = 4
HIDDEN = 8
DROPOUT = 0.1
SCHEDULE = Schedule(300, most_on_cpu=70_000, batch=32, learning_rate=5e-4, slowing=0.9)
PATCH_DECAY = 5e-3


class Transformer(nn.Module):  # type: ignore[misc]
    """A token for each band, made from `group` neighbouring bands over the whole patch.

    With `fusion`, each layer from the third on starts from a learnt mix of the tokens that enter
    it and those that entered two layers before.
    """

    def __init__(self, bands: int, classes: int, side: int, group: int, fusion: bool) -> None:
        super().__init__()
        self.embed = nn.Conv1d(side * side, WIDTH, group, padding=group // 2)
        self.question = nn.Parameter(torch.randn(1, 1, WIDTH))
        self.positions = nn.Parameter(torch.randn(bands + 1, WIDTH))
        self.drop = nn.Dropout(DROPOUT)
        self.layers = nn.ModuleList(Layer() for _ in range(DEPTH))
        mixes = DEPTH - 2 if fusion else 0
        self.mixes = nn.ModuleList(nn.Linear(2 * (bands + 1), bands + 1) for _ in range(mixes))
        self.answer = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, classes))

    def forward(self, patches: Tensor) -> Tensor:
        bands = self.embed(patches.flatten(1, 2)).mT
        question = self.question.expand(bands.shape[0], -1, -1)
        tokens = self.drop(torch.cat([question, bands], 1) + self.positions)
        entered = []
        for depth, layer in enumerate(self.layers):
            entered.append(tokens)
            if self.mixes and depth >= 2:
                tokens = self.mixes[depth - 2](torch.cat([tokens, entered[-3]], 1).mT).mT
            # Of the last layer's tokens only the first is read, so the others are not worked out.
            tokens = layer(tokens, 1 if depth == DEPTH - 1 else None)
        scores: Tensor = self.answer(tokens[:, 0])
        return scores


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH, bias=False))
        self.merge = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Dropout(DROPOUT))
        self.refine = nn.Sequential(
            nn.LayerNorm(WIDTH),
            nn.Linear(WIDTH, HIDDEN),
            nn.GELU(),
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN, WIDTH),
            nn.Dropout(DROPOUT),
        )

    def forward(self, tokens: Tensor, kept: int | None) -> Tensor:
        queries, keys, values = (
            part.unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in self.project(tokens).chunk(3, 2)
        )
        # With heads this narrow, PyTorch's fused attention is slower on a CPU than the formula.
        heard = (queries[:, :, :kept] * (WIDTH // HEADS) ** -0.5 @ keys.mT).softmax(-1) @ values
        tokens = tokens[:, :kept] + self.merge(heard.transpose(1, 2).flatten(2))
        refined: Tensor = tokens + self.refine(tokens)
        return refined


def learn_transformer(
    lesson: Lesson, rng: np.random.Generator, group: int, fusion: bool
) -> Weights:
    side = lesson.patches.shape[1]
    build = partial(Transformer, side=side, group=group, fusion=fusion)
    schedule = replace(SCHEDULE, weight_decay=PATCH_DECAY) if side > 1 else SCHEDULE
    return export(descend(build, lesson, schedule, rng), lesson)
