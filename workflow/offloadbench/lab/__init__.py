"""Reaching machines: shells, locks, probing and deploying."""
