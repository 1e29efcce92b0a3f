"""Files to model objects, and back."""
