"""Analysis of samples that change with time."""
