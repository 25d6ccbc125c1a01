"""Figures and tables, and their files."""
