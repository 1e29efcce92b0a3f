"""Live views of the model."""
