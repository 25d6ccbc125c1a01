"""Checks a variant in simulation, and shows its faults."""
