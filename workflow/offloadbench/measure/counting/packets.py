"""Counts what packets have over plain messages: batches, associated data and changes of key."""

from collections.abc import Mapping
from functools import partial

from offloadbench.kinds.algorithms.algorithm import Algorithm
from offloadbench.kinds.algorithms.reference import Keyed
from offloadbench.kinds.counted import Counts, Style
from offloadbench.lab.agent import Agent
from offloadbench.measure.counting.arithmetic import least, marginal
from offloadbench.measure.counting.emulators import Emulator
from offloadbench.store.counts import Curve

STYLES = (Style.BATCH, Style.PACKET, Style.NEW_KEY, Style.ASSOCIATED, Style.ASSOCIATED_IN_RINGS)
_SIZES, _ASSOCIATED_SIZES = (64, 1024, 4096), (8, 16, 32, 256)
# More than the key slots of the design that is counted.
_BATCH = 17
_PASSES = 4


def packet_curve(
    emulator: Emulator,
    agent: Agent,
    options: Mapping[str, object],
    algorithm: Algorithm,
    style: Style,
) -> Curve:
    def count(sizes: tuple[int, ...], batch: int = 1, keys: int = 1, **more: int) -> list[Counts]:
        asked = {"op": algorithm.ops[0], **Keyed.named(algorithm.name).options, **options, **more}
        asked |= {"sizes": " ".join(map(str, sizes)), "batch": batch, "keys": keys}
        stretches = emulator.count("count-packets", asked | {"passes": _PASSES}, agent)
        return [least(stretches[at : at + _PASSES]) for at in range(0, len(stretches), _PASSES)]

    if style in (Style.ASSOCIATED, Style.ASSOCIATED_IN_RINGS):
        none, *some = count((0, *_ASSOCIATED_SIZES), text=_SIZES[0])
        added = [marginal(none, each, steps=1) for each in some]
        return Curve(dict(zip(_ASSOCIATED_SIZES, added, strict=True)))
    if style is Style.NEW_KEY:
        (one_key,), (many,) = (count(_SIZES[:1], _BATCH, keys) for keys in (1, _BATCH))
        return Curve({0: marginal(one_key, many, steps=_BATCH)})
    found = count(_SIZES)
    if style is Style.PACKET:
        found = list(map(partial(marginal, steps=_BATCH - 1), found, count(_SIZES, _BATCH)))
    return Curve(dict(zip(_SIZES, found, strict=True)))
