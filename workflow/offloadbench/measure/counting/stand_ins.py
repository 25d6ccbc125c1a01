"""Described cores that compute nothing. The driver's work does not depend on what a core does."""

from collections.abc import Iterator

from offloadbench.spec.variant import Variant

_BUFFER = {
    "module": "shell_skid",
    "clock": "clk_i",
    "reset": {"port": "rst_i", "active": "high"},
}
_IN = {"in": {"data": "in_data_i", "valid": "in_valid_i", "ready": "in_ready_o"}}
_OUT = {"out": {"data": "out_data_o", "valid": "out_valid_o", "ready": "out_ready_i"}}
_SEND = {"send": "text"}
_AEAD = [
    {"for_each": "associated_block", "do": {"cycles": 1}},
    _SEND,
    {"take": "key", "into": "tag"},
]
_DIGEST = {
    "streams": _IN,
    "ports": {"out_ready_i": 1},
    "steps": [_SEND, {"take": "{2{out_data_o}}", "into": "digest"}],
}


def stand_ins() -> Iterator[Variant]:
    """One for each task that `driver_task` names."""
    for algorithm, op, core in (
        ("aes-128-ctr", "encrypt", {"streams": _IN | _OUT, "steps": _SEND}),
        ("aes-128-gcm", "encrypt", {"streams": _IN | _OUT, "steps": _AEAD}),
        ("sha256", "digest", _DIGEST),
        ("sha256", "digest", {**_DIGEST, "padding": "sha2"}),
    ):
        given = {"algorithms": {algorithm: {op: 1}}, "core": {**_BUFFER, **core}}
        yield Variant.model_validate({"description": "", "clock_mhz": 100, **given})
