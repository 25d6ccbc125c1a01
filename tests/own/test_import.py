"""Pasted output of other tools. The samples follow the tools' formats, with made-up figures."""

import random
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

import offloadbench
from offloadbench.cli.importing import import_run
from offloadbench.errors import BadInput
from offloadbench.history.stored_runs import read_history
from offloadbench.importers.text import read_curves
from support.running import command, row, rows

pytestmark = pytest.mark.usefixtures("folder")
OLD = """\
Here is what my board does (it took 2.50 hours to build):
root@zed:~# openssl speed aes-128-cbc sha1 rsa1024
Doing sha1 for 3s on 16 size blocks: 600000 sha1's in 3.00s
Doing sha1 for 3s on 8192 size blocks: 15000 sha1's in 3.00s
Doing aes-128 cbc for 3s on 16 size blocks: 3000000 aes-128 cbc's in 3.00s
Doing aes-128 cbc for 3s on 8192 size blocks: 7500 aes-128 cbc's in 3.00s
Doing 1024 bit private rsa's for 10s: 1000 1024 bit private RSA's in 10.00s
OpenSSL 1.0.1e 11 Feb 2013
options:bn(64,32) rc4(ptr,char) des(idx,cisc,16,long) aes(partial) blowfish(ptr)
The 'numbers' are in 1000s of bytes per second processed.
type             16 bytes   8192 bytes
sha1              3200.00k    40960.00k
aes-128 cbc      16000.00k    20480.00k
idea cbc             0.00         0.00
                  sign    verify    sign/s verify/s
rsa 1024 bits 0.010000s 0.000500s    100.0   2000.0
root@zed:~# openssl speed -evp aes-128-cbc -engine cryptodev
engine "cryptodev" set.
Doing aes-128-cbc for 3s on 16 size blocks: [  81.123456] cryptodev: driver loaded.
90000 aes-128-cbc's in 0.12s
Doing aes-128-cbc for 3s on 8192 size blocks: 30000 aes-128-cbc's in 0.00s
type             16 bytes   8192 bytes
aes-128-cbc      12000.00k         infk
"""
NEW = """\
$ openssl speed -elapsed -provider default -provider acme -decrypt -evp aes-256-gcm
You have chosen to measure elapsed time instead of user CPU time.
Doing AES-256-GCM ops for 3s on 1024 size blocks: 300000 AES-256-GCM ops in 3.00s
version: 3.5.0
type           1024 bytes
AES-256-GCM     102400.00k
"""
MR = """\
+DT:hmac(sha256):3:64
+R:3000000:hmac(sha256):3.000000
+H:64
+F:9:hmac(sha256):64000000.00
+F2:2:2048:100.000000:4000.000000
"""
CRYPTSETUP = """\
# cryptsetup benchmark
# Tests are approximate using memory only (no storage IO).
PBKDF2-sha1       100000 iterations per second for 256-bit key
#     Algorithm |       Key |      Encryption |      Decryption
        aes-cbc        128b        50.0 MiB/s        62,5 MiB/s
    serpent-cbc        128b               N/A               N/A
        aes-xts        512b        25.0 MiB/s        25.0 MiB/s
"""
CRYPTODEV = """\
Testing NULL cipher:
\tEncrypting in chunks of 512 bytes: done. 1.00 GB in 5.00 secs: 0.20 GB/sec

Testing SHA1 Hash:
requested hash CRYPTO_SHA1, got sha1 with driver sha1-caam
\tEncrypting in chunks of 256 bytes: done. 50.00 Mb in 5.00 secs: 10.00 Mb/sec
\tEncrypting in chunks of 1024 bytes: done. 100.00 MiB in 5.00 secs: 20.00 MiB/sec
"""
EVERYTHING = OLD + NEW + MR + CRYPTSETUP + CRYPTODEV


def curves(text):
    return read_curves(Path("paste"), text.encode())


def rates(text):
    return {
        (curve.engine, curve.algorithm, curve.op, size): point.rate and point.rate / 1e6
        for curve in curves(text)
        for size, point in curve.points.items()
    }


def imported(text, name="pasted"):
    Path("paste.txt").write_text(text)
    import_run(Path("paste.txt"), name, "imported")
    return offloadbench.load(name)


def test_each_tools_figures_are_read():
    assert rates(EVERYTHING) == pytest.approx(
        {
            ("openssl", "sha1", "digest", 16): 3.2,
            ("openssl", "sha1", "digest", 8192): 40.96,
            ("openssl-noisa", "aes-128-cbc", "encrypt", 16): 16,
            ("openssl-noisa", "aes-128-cbc", "encrypt", 8192): 20.48,
            ("engine:cryptodev", "aes-128-cbc", "encrypt", 16): 12,
            ("engine:cryptodev", "aes-128-cbc", "encrypt", 8192): None,
            ("provider:acme", "aes-256-gcm", "decrypt", 1024): 102.4,
            ("openssl", "hmac-sha256", "digest", 64): 64,
            ("kernel:unnamed", "aes-128-cbc", "encrypt", 65536): 52.4288,
            ("kernel:unnamed", "aes-128-cbc", "decrypt", 65536): 65.536,
            ("kernel:unnamed", "aes-256-xts", "encrypt", 65536): 26.2144,
            ("kernel:unnamed", "aes-256-xts", "decrypt", 65536): 26.2144,
            ("kernel:unnamed", "null-cipher", "encrypt", 512): 200,
            ("kernel:sha1-caam", "sha1", "digest", 256): 10,
            ("kernel:sha1-caam", "sha1", "digest", 1024): 20.97152,
        }
    )


@pytest.mark.parametrize(
    "dress",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "".join(f"> > {line}\n\n" for line in text.splitlines()),
        lambda text: "".join(f"[12:00:01] \x1b[1m{line}\x1b[0m\n" for line in text.splitlines()),
        lambda text: f"```\n{text.replace(' ', chr(0xA0))}```",
        lambda text: "".join(line for line in text.splitlines(True) if not line.startswith("+F:")),
        str.upper,
    ],
)
def test_a_paste_as_people_make_it(dress):
    assert rates(dress(EVERYTHING)) == rates(EVERYTHING)


@pytest.mark.parametrize("flags", [[], ["-mr"], ["-multi", "2"]])
def test_this_machines_openssl(flags):
    call = ["openssl", "speed", "-elapsed", "-seconds", "1", "-bytes", "64", *flags, "sha256"]
    text = subprocess.run(call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    last = [line for line in text.splitlines() if line.startswith(("sha256", "+F:"))][-1]
    printed = float(last.replace(":", " ").split()[-1].replace("k", "e3"))
    (curve,) = curves(text)
    assert curve.points[64].rate == pytest.approx(printed)
    assert (curve.workers, curve.warnings) == (2 if "-multi" in flags else None, [])


def test_a_run_is_made_and_cpu_time_is_warned_of():
    done = command(
        "offloadbench", "import", "-", "--run", "old", "--machine", "zed", input=OLD + NEW
    )
    assert done.returncode == 0, done.stderr
    assert "divided by 0.12 s of CPU time, but ran for 3 s" in done.stderr
    summary = offloadbench.load("old")
    inflated = row(summary, engine="engine:cryptodev", size_bytes=16)
    assert (inflated["status"], inflated["median"], inflated["machine"]) == ("suspect", 12, "zed")
    assert "by the clock, that is 0.48 MB/s" in inflated["reason"]
    assert "81.92 MB/s" in row(summary, status="skipped")["reason"]
    sound = row(summary, engine="provider:acme")
    assert (sound["status"], sound["evidence"], sound["n"]) == ("ok", "published", 1)
    assert "offload not verified" in sound["note"]
    assert "CPU time" not in sound["note"]
    assert sound["openssl"] == "OpenSSL 3.5.0"
    page = Path("reports/old/index.html").read_text()
    assert "In 2 of 7 cells the tool divided by CPU time" in page
    assert ">measured<" not in page
    Path("reports/old/index.html").unlink()
    assert command("offloadbench", "report", "old").returncode == 0
    assert Path("reports/old/index.html").read_text() == page
    assert read_history(Path("results")).series == {}


@pytest.mark.parametrize(
    ("before", "warning", "is_suspect"),
    [
        ("", "may have divided", False),
        ("$ openssl speed -evp sha1 2>/dev/null", "it divided by CPU time", False),
        ("$ openssl speed -engine afalg -evp sha1 2>/dev/null", "it divided by CPU time", True),
        ("$ for a in x y; do openssl speed -elapsed -engine afalg -evp $a; done", None, False),
    ],
)
def test_the_clock_of_a_table_without_times(before, warning, is_suspect):
    (curve,) = curves(f"{before}\ntype 16 bytes\nsha1 10.00k")
    assert [warning in text for text in curve.warnings] == [True] * bool(warning)
    assert bool(curve.points[16].fault) == is_suspect


def test_repeats_are_samples_unless_they_disagree(capsys):
    tables = (f"type 16 bytes\nsha1 {rate}.00k\n" for rate in (*range(1000, 1060, 10), 5000))
    summary = imported("".join(tables))
    assert list(summary.machine) == ["imported", "imported-2"]
    assert list(summary.n) == [6, 1]
    assert (summary.ci_low[0], summary["median"][0], summary.ci_high[0]) == (1, 1.025, 1.05)
    assert "kept apart, as imported-2" in capsys.readouterr().err
    with pytest.raises(BadInput, match="exists"):
        imported(NEW)
    assert len(rows(offloadbench.load("pasted"), algorithm="sha1")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nothing here 1.50", "no cipher's or digest's rate"),
        ("\nsha1 3200.00k 40960.00k", "line 2: sha1 has 2 rates for 0 sizes"),
        (OLD.replace("3200.00k  ", "3200.00k\n"), "line 12: sha1 has 1 rates for 2 sizes"),
        (CRYPTODEV.partition("\n")[2], "line 1: no `Testing"),
        (NEW.encode("utf-16-le").decode(), "not UTF-8"),
        ("x" * 2**21, "limit of 1 MiB"),
        (MR * 5001, "over 5,000 rates"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_named_and_leaves_no_run(text, message):
    with pytest.raises(BadInput, match=message):
        imported(text)
    assert not Path("results").exists()


def test_a_mangled_paste_is_read_or_refused_with_a_message():
    chance, accepted = random.Random(5), 0
    for _ in range(300):
        text = EVERYTHING
        for _ in range(8):
            at = chance.randrange(len(text))
            piece = chance.choice([*"0.,:k \n/-", "", "nan", "9" * 30])
            text = text[:at] + piece + text[at + chance.choice([0, 1, 9]) :]
        with suppress(BadInput):
            assert all(rate is None or 0 < rate < 1e30 for rate in rates(text).values())
            accepted += 1
    assert accepted > 100
