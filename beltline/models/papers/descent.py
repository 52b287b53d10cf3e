"""Train a network in PyTorch, on a GPU if there is one, and export it to run without PyTorch."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.utils.class_weight import compute_class_weight
from torch import nn
from tqdm import tqdm

from beltline.models.learners.onnx_graphs import OPSET, pack_graph
from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson


@dataclass(frozen=True)
class Schedule:
    epochs: int
    most_on_cpu: int  # examples shown in all, to keep a fit to a few minutes of one core
    batch: int = 256
    learning_rate: float = 1e-3
    slowing: float = 1.0  # multiplies the learning rate after each tenth of the steps
    weight_decay: float = 0.0


def descend(
    build: Callable[[int, int], nn.Module],
    lesson: Lesson,
    schedule: Schedule,
    rng: np.random.Generator,
) -> nn.Module:
    """Adam on cross-entropy, each class weighted by the inverse of its frequency.

    `build(bands, classes)` makes a network from (examples, side, side, bands) to class scores.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    count = len(lesson.labels)
    affordable = max(1, schedule.most_on_cpu // count) if device == "cpu" else schedule.epochs
    epochs, batches = lesson.epochs or min(schedule.epochs, affordable), -(-count // schedule.batch)
    balance = compute_class_weight("balanced", classes=np.arange(lesson.classes), y=lesson.labels)
    pixels, patches, labels, weights = (
        torch.as_tensor(array, device=device)
        for array in (lesson.pixels, lesson.patches, lesson.labels, balance.astype(np.float32))
    )
    torch.manual_seed(int(rng.integers(2**31)))
    network = build(pixels.shape[1], lesson.classes).to(device)
    adam = torch.optim.Adam(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    slower = torch.optim.lr_scheduler.StepLR(adam, -(-epochs * batches // 10), schedule.slowing)
    for _ in tqdm(range(epochs), "Learning", unit="epoch", delay=3, leave=False):
        for rows in np.array_split(rng.permutation(count), batches):
            with torch.autocast(device, torch.bfloat16, enabled=_has_bfloat16(device)):
                scores = network(pixels[patches[rows]])
            adam.zero_grad()
            nn.functional.cross_entropy(scores.float(), labels[rows], weights).backward()
            adam.step()
            slower.step()
    return network.cpu().eval()


def export(network: nn.Module, lesson: Lesson) -> Weights:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it asks for torchvision
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network,
            (torch.as_tensor(lesson.pixels[lesson.patches[:2]]),),
            dynamic_shapes=({0: "batch"},),
            opset_version=OPSET,
            verbose=False,
        )
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    return {"graph": pack_graph(program.model_proto)}


def _has_bfloat16(device: str) -> bool:
    """Where the hardware has it, it halves the time. Emulated, it is far slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
