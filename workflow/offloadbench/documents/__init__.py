"""Finds the YAML files, and reads them into models."""
