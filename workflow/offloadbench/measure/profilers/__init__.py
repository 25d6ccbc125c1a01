"""Profilers, which watch a sample that is taken for them alone."""
