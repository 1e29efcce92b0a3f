"""The neural estimator: what it is trained on, its training, and its predictions."""
