"""The result format. docs/results.md describes it."""
