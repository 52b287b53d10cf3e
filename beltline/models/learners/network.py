"""A small dense network: trained by scikit-learn, run by NumPy."""

import warnings

import numpy as np

from beltline.spectra.arrays import Array, Floats, Integers, kernel

BATCH = 256
BLOCK = 2000  # rows whose hidden layer stays in the processor's cache


def fit_network(
    features: Floats, labels: Integers, units: int, epochs: int, rng: np.random.Generator
) -> dict[str, Array]:
    """One hidden layer. The standardisation of the features is folded into it."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    centre, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    network = MLPClassifier(
        (units,),
        alpha=0.01,
        batch_size=min(BATCH, len(labels)),
        learning_rate_init=0.01,
        max_iter=epochs,
        random_state=rng.integers(2**31),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(((features - centre) / spread).astype(np.float32), labels)
    hidden = network.coefs_[0].T / spread
    output, output_bias = for_each_class(network.coefs_[1].T, network.intercepts_[1])
    layers = {
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - hidden @ centre,
        "output": output,
        "output_bias": output_bias,
    }
    return {name: np.ascontiguousarray(layer, np.float32) for name, layer in layers.items()}


def run_network(layers: dict[str, Array], features: Floats) -> Floats:
    """Probabilities as (classes, rows), from features as (features, rows)."""
    scores = np.empty((len(layers["output"]), features.shape[1]), np.float32)
    for start in range(0, features.shape[1], BLOCK):
        hidden = layers["hidden"] @ features[:, start : start + BLOCK]
        _rectify(hidden, layers["hidden_bias"])
        np.matmul(layers["output"], hidden, out=scores[:, start : start + BLOCK])
    scores += layers["output_bias"][:, None]
    return softmax(scores)


@kernel
def _rectify(hidden: Floats, biases: Floats) -> None:
    for unit in range(min(len(hidden), len(biases))):
        row, bias = hidden[unit], biases[unit]
        for x in range(len(row)):
            row[x] = max(row[x] + bias, np.float32(0))


def for_each_class(slopes: Floats, biases: Floats) -> tuple[Floats, Floats]:
    """Scikit-learn gives two classes one row of weights; softmax wants a row for each."""
    if len(biases) > 1:
        return slopes, biases
    return np.vstack([np.zeros_like(slopes), slopes]), np.r_[0, biases]


def softmax(scores: Floats) -> Floats:
    """Turns (classes, rows) into probabilities, in place."""
    scores -= scores.max(axis=0)
    np.exp(np.maximum(scores, -30, out=scores), out=scores)  # subnormal numbers are very slow
    scores /= scores.sum(axis=0)
    return scores
