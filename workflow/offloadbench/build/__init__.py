"""Turns sources into artefacts, each cached under the hash of what it is made from."""
