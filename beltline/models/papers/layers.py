"""The networks that are a plain stack of layers. Each takes (examples, side, side, bands)."""

from itertools import pairwise

from torch import Tensor, nn


class Arrange(nn.Module):  # type: ignore[misc]
    """Puts a batch's axes in the order that the next layer wants."""

    def __init__(self, *order: int) -> None:
        super().__init__()
        self.order = order

    def forward(self, batch: Tensor) -> Tensor:
        return batch.permute(0, *self.order)


def mlp(bands: int, classes: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), *_dense(bands, 256, 128, classes))


def cnn_1d(bands: int, classes: int) -> nn.Module:
    blocks = (
        nn.Sequential(
            nn.Conv1d(before, after, 7, padding=3), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True)
        )
        for before, after in pairwise((1, 16, 32, 64))
    )
    left = -(-bands // 8)
    return nn.Sequential(nn.Flatten(1, 2), *blocks, nn.Flatten(), *_dense(64 * left, 128, classes))


def cnn_2d(bands: int, classes: int) -> nn.Module:
    """Unpadded, the blocks take a patch of 7 to a single pixel, which is its own average."""
    blocks = (
        nn.Sequential(nn.Conv2d(before, after, 3), nn.BatchNorm2d(after), nn.ReLU())
        for before, after in pairwise((bands, 32, 64, 128))
    )
    return nn.Sequential(Arrange(3, 1, 2), *blocks, nn.Flatten(), nn.Linear(128, classes))


def cnn_3d(bands: int, classes: int) -> nn.Module:
    """Four 3 x 3 kernels do not fit into a patch of 7, so the third is padded."""
    return nn.Sequential(
        Arrange(3, 1, 2),
        nn.Unflatten(1, (1, bands)),
        nn.Conv3d(1, 8, (7, 3, 3), padding=(3, 0, 0)),
        nn.ReLU(),
        nn.Conv3d(8, 16, (5, 3, 3), padding=(2, 0, 0)),
        nn.ReLU(),
        nn.Conv3d(16, 32, 3, padding=1),
        nn.ReLU(),
        nn.Flatten(1, 2),
        nn.Conv2d(32 * bands, 64, 3),
        nn.ReLU(),
        nn.Flatten(),
        *_dense(64, 256, 128, classes),
    )


def _dense(*widths: int) -> list[nn.Module]:
    return [each for pair in pairwise(widths) for each in (nn.Linear(*pair), nn.ReLU())][:-1]
