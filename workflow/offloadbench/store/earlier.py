"""Keeps the tables of a run that is about to become another: earlier/DATE, itself a run."""

import shutil
from itertools import count

from offloadbench.store.records import Manifest, read_manifest
from offloadbench.store.run import Run
from offloadbench.store.samples import latest_attempt, missing_samples


def lacking_samples(run: Run, manifest: Manifest) -> set[str]:
    """The cells that have none, or have lost some."""
    sampled = (entry.id for entry in manifest.cells if entry.inputs and not entry.skipped)
    attempts = {name: latest_attempt(run, name) for name in sampled}
    return {name for name, found in attempts.items() if not found or missing_samples(run, found)}


def keep_if_replaced(run: Run, coming: Manifest, is_damaged: bool) -> Run | None:
    """Returns where they went. Adding cells or samples to a run replaces nothing."""
    if not run.tables:
        return None
    stored = read_manifest(run) if run.manifest.exists() else None
    if stored and not is_damaged and _goes_on(stored, coming) and not lacking_samples(run, stored):
        return None
    day = (stored or coming).date[:10]
    folders = (run.folder / "earlier" / f"{day}{f'.{n}' * (n > 1)}" for n in count(1))
    kept = Run(next(folder for folder in folders if not folder.exists()))
    kept.folder.mkdir(parents=True)
    if stored:
        shutil.copy(run.manifest, kept.manifest)
    for table in run.tables:
        table.rename(kept.folder / table.name)
    return kept


def _goes_on(stored: Manifest, coming: Manifest) -> bool:
    inputs = {entry.id: entry.inputs for entry in coming.cells}
    held = (entry for entry in stored.cells if not entry.skipped)
    return {*stored.designs} <= {*coming.designs} and all(
        entry.id in inputs and inputs[entry.id] == entry.inputs for entry in held
    )
