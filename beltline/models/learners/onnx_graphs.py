"""Keep an ONNX graph among a model's arrays, and run it on one thread."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np

from beltline.spectra.arrays import Array, Floats

if TYPE_CHECKING:
    from onnx import ModelProto

OPSET = 21  # ONNX Runtime refuses the newest that onnx writes
STANDARD_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")

# Subnormal numbers are slow, so ONNX Runtime is told to take them for zero. That changes
# its thread's arithmetic for good, so it gets a thread of its own.
_thread = ThreadPoolExecutor(1, "onnx")


def pack_graph(model: "ModelProto") -> Array:
    return np.frombuffer(model.SerializeToString(), np.uint8)


class Graph:
    """A packed graph with one input. ValueError if it is broken, or does not stand alone."""

    def __init__(self, packed: Array) -> None:
        import onnx
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # errors are raised anyway
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        try:
            for part in _parts(onnx.load_model_from_string(packed.tobytes())):
                if isinstance(part, onnx.TensorProto) and part.data_location == part.EXTERNAL:
                    raise ValueError("it reads another file")
                if isinstance(part, onnx.NodeProto) and part.domain not in STANDARD_DOMAINS:
                    raise ValueError(f"it has an operator from {part.domain}")
            self._session = _thread.submit(
                onnxruntime.InferenceSession, packed.tobytes(), options, ["CPUExecutionProvider"]
            ).result()
        except Exception as error:  # neither library's errors have a common base
            raise ValueError(f"the graph cannot be run: {error}") from error
        (self._input,) = (each.name for each in self._session.get_inputs())

    def __call__(self, batch: Floats) -> Floats:
        """The graph's first output."""
        fed = {self._input: np.ascontiguousarray(batch, np.float32)}
        output: Floats = _thread.submit(self._session.run, None, fed).result()[0]
        return output


def _parts(message: Any) -> Iterator[Any]:
    """The message and all within it: subgraphs, functions and attributes hold tensors too."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for part in value if field.is_repeated else [value]:
                yield from _parts(part)
