"""Methods, training, evaluation and the model file."""
