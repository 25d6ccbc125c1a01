"""Compiles the C of the user's own algorithm, for the agent. It has SUPERCOP's interface."""

from collections.abc import Sequence
from pathlib import Path

from offloadbench.build.cache import run_tool
from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms.algorithm import Shape
from offloadbench.kinds.algorithms.own import OwnAlgorithm

# As in the agent's own_c.c.
_ENTRIES = {
    Shape.CIPHER: ("crypto_stream_xor",),
    Shape.AEAD: ("crypto_aead_encrypt", "crypto_aead_decrypt"),
    Shape.DIGEST: ("crypto_hash",),
}
_INVERSE = "crypto_stream_xor_inverse"
# SUPERCOP makes these, so its implementations come without them.
_HEADERS = ("crypto_stream.h", "crypto_aead.h", "crypto_hash.h")


def files_read(sources: Sequence[Path]) -> set[Path]:
    folders = {source.parent for source in sources}
    headers = (file for folder in folders for file in folder.glob("**/*.h") if file.is_file())
    return {*sources, *headers}


def compile_apart(compiler: list[str], algorithm: OwnAlgorithm, folder: Path) -> Path:
    """One object that shows only its entries, so that no name of its own meets the agent's."""
    for header in _HEADERS:
        (folder / header).touch()
    output, entries = folder / "own.o", _ENTRIES[algorithm.shape]
    command = [word for word in compiler if word != "-static"]
    command += ["-std=gnu11", f"-I{folder}", "-r", "-nostdlib", "-o", str(output)]
    run_tool([*command, *algorithm.c_sources])
    objcopy, nm = (
        run_tool([*compiler, f"-print-prog-name={tool}"]).strip() for tool in ("objcopy", "nm")
    )
    defined = run_tool([nm, "--defined-only", "--extern-only", output]).split()
    if lacking := [name for name in entries if name not in defined]:
        names = ", ".join(source.name for source in algorithm.c_sources)
        raise OffloadbenchError(f"There is no function {lacking[0]} in {names}. Add it.")
    run_tool([objcopy, *(f"--keep-global-symbol={each}" for each in (*entries, _INVERSE)), output])
    return output
