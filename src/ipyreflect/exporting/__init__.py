"""Figures, numbers, scripts and summaries for use outside ipyreflect."""
