"""Meta's Segment Anything, 1 or 2, through transformers."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from beltline.errors import InputError
from beltline.models.labelling.masks import Prompt
from beltline.spectra.arrays import Floats, Integers, Mask

POINTS_AT_ONCE = 8


class SegmentAnything:
    def __init__(self, name: str) -> None:
        """`name` is on the Hugging Face hub, or a folder. Neither can bring code or a pickle."""
        try:
            import torch
            from transformers import AutoModelForMaskGeneration, logging
        except ImportError:
            raise InputError(
                "--segment needs the extra: pip install 'beltline[segment]'."
            ) from None
        logging.set_verbosity_error()
        try:
            model, loaded = AutoModelForMaskGeneration.from_pretrained(
                name,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load {name} as Segment Anything. Give its Hugging Face name, or "
                f"a folder with config.json and model.safetensors. {str(error).splitlines()[0]}"
            ) from None
        if missing := len(loaded["missing_keys"]):  # transformers fills them in at random
            raise InputError(f"{name} lacks {missing} of Segment Anything's weights.")
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu")

    def look_at(self, picture: NDArray[np.uint8]) -> Prompt:
        """Encode (rows, columns, 3) once, for any number of points."""
        import torch
        from torch.nn.functional import interpolate, pad
        from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

        # The model's own processor would bring in torchvision, and stretch a tile to a square.
        model, (rows, columns, _) = self._model, picture.shape
        side, size = max(rows, columns), model.config.prompt_encoder_config.image_size
        standard = (picture / 255 - IMAGENET_DEFAULT_MEAN) / IMAGENET_DEFAULT_STD
        pixels = torch.tensor(standard.transpose(2, 0, 1)[None], device=model.device).float()
        square = pad(pixels, (0, side - columns, 0, side - rows))
        embeddings = model.get_image_embeddings(interpolate(square, size, mode="bilinear"))

        def prompt(points: Integers) -> Iterator[tuple[Mask, Floats]]:
            places = torch.tensor((points[:, ::-1] + 0.5) * size / side, device=model.device)
            for batch in places.float().split(POINTS_AT_ONCE):
                with torch.inference_mode():
                    answer = model(image_embeddings=embeddings, input_points=batch[None, :, None])
                logits = interpolate(answer.pred_masks[0], side, mode="bilinear")
                masks = (logits[..., :rows, :columns] > 0).cpu().numpy()
                yield from zip(masks, answer.iou_scores[0].cpu().numpy(), strict=True)

        return prompt
