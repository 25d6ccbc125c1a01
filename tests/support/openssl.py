"""What this machine's OpenSSL offers, as its own command says."""

import subprocess
from functools import cache
from pathlib import Path

from offloadbench.spec.handshakes import HANDSHAKES


@cache
def offers(suite):
    """With the machine's settings, as a client would ask for it."""
    return suite in subprocess.check_output(["openssl", "ciphers"], text=True).strip().split(":")


def offered_rows(summary):
    """Asserts that each handshake ran, unless the machine leaves its suite out and it says so."""
    left_out = {name: each.suite for name, each in HANDSHAKES.items() if not offers(each.suite)}
    is_left_out = summary.algorithm.isin(left_out)
    for cell in summary[is_left_out].itertuples():
        assert cell.status == "skipped"
        assert f"does not offer {left_out[cell.algorithm]}. Choose another" in cell.reason
    assert list(summary[~is_left_out & (summary.status != "ok")].reason) == []
    return summary[~is_left_out]


def stricter_settings(monkeypatch, text):
    """Has this test's programs run under an openssl.cnf of its own, which allows no DHE either."""
    file = Path("machine's settings.cnf").absolute()
    file.write_text(
        "openssl_conf = theirs\n[their_tls]\nsystem_default = their_default\n"
        "[their_default]\nCipherString = DEFAULT:!kDHE:!kDHEPSK:!aDSS:!ECDSA:!CHACHA20\n"
        f"[theirs]\nssl_conf = their_tls\n{text}\n"
    )
    monkeypatch.setenv("OPENSSL_CONF", str(file))
