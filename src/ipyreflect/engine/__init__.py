"""From the model to numbers. This is the only package that imports refnx."""
