"""`python -m offloadbench.build.vendor BOARD VARIANT` builds a bitstream, and says where it is."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from offloadbench.build.bitstream import ensure_bitstream
from offloadbench.errors import as_message
from offloadbench.lab.families import family_of
from offloadbench.spec.cell import HP, PORTS
from offloadbench.spec.target import shipped_boards, shipped_targets
from offloadbench.spec.variant import variant_names


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Build a bitstream, and describe it as JSON.")
    parser.add_argument("board", choices=list(shipped_boards()))
    parser.add_argument("variant", choices=variant_names())
    parser.add_argument("--port", choices=PORTS, default=HP)
    parser.add_argument("--tools", type=Path, action="append", default=[], metavar="FOLDER")
    options = parser.parse_args(arguments)
    if options.port not in shipped_boards()[options.board].ports:
        parser.error(f"the {options.board} has no port {options.port}")
    with as_message():
        fabric = shipped_boards()[options.board].running(options.variant, options.port)
        recipe = family_of(shipped_targets()[options.board]).recipe(options.board)
        built = ensure_bitstream(recipe, options.variant, fabric, options.tools)
        print(json.dumps(asdict(built), default=str))


if __name__ == "__main__":
    main()
