"""Questions asked of a problem. Arrays in, plain results out."""
