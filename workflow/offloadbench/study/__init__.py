"""A study file, and how it becomes cells."""
