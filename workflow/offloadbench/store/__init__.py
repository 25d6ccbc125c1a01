"""The result format. docs/reference/results.md describes it."""
