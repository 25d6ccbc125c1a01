"""Writes the engine that fits a described core to the socket, from its variant's YAML."""

from pathlib import Path

from offloadbench.build.adapter.engine import MODULE, Adapter, write_engine
from offloadbench.build.adapter.wiring import Mismatch
from offloadbench.build.cache import ensure_built, source_hash
from offloadbench.build.sources import ports_of
from offloadbench.errors import BadInput
from offloadbench.spec.variant import Variant

__all__ = ["MODULE", "ensure_adapter", "piece_bytes"]


def _adapter(variant: Variant, for_checks: bool) -> Adapter:
    assert variant.core
    module = ports_of(variant.core.module, variant.core.parameters)
    try:
        return write_engine(variant, module, for_checks)
    except Mismatch as mismatch:
        raise BadInput(f"In the variant of {module.name}, core.{mismatch}") from None


def piece_bytes(variant: Variant) -> int:
    """The unit in which its messages may be split."""
    return _adapter(variant, for_checks=False).piece_bytes if variant.core else 1


def ensure_adapter(variant: Variant, for_checks: bool) -> tuple[Path, list[str]]:
    """Its file, and the modules and included files of ours that it needs."""
    text, parts, _ = _adapter(variant, for_checks)

    def build(folder: Path) -> None:
        (folder / f"{MODULE}.sv").write_text(text, encoding="utf-8")

    return ensure_built(f"adapter-{source_hash([], text)}", build) / f"{MODULE}.sv", parts
