"""Algorithms that the lab folder declares."""

import hashlib
import random
import re
import shutil
from pathlib import Path

import pytest

from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Vector
from offloadbench.kinds.algorithms.vector_files import read_vectors
from offloadbench.measure.crypt import crypt
from offloadbench.scheduling.publish import publish
from offloadbench.store.run import find_run
from support.running import command, measure, plan, row, rows, write_study

ASCON = {"algorithm": "ascon-aead128", "engine": ["own-c", "ascon"], "op": ["encrypt", "decrypt"]}
DECLARED = Path("algorithms/ascon-aead128.yaml")


def test_each_workload_runs_it_in_c_and_in_the_core_and_the_report_needs_no_lab(example):
    example("ascon")
    summary = measure(
        ASCON | {"workload": ["sink", "file"], "size": 1001, "folder": "tmpfs"},
        ASCON | {"workload": "packets", "size": 100, "aad": 13, "keys": 2, "batch": 4},
        ASCON | {"workload": "file", "size": 1001, "chunk": 256, "op": "encrypt"},
        ASCON | {"workload": "latency", "size": 1, "engine": "openssl", "op": "encrypt"},
        ASCON | {"workload": "latency", "size": 1, "engine": "ascon", "path": "provider"},
    )
    cells = summary.drop_duplicates("cell")
    assert len(rows(cells, status="ok")) == 13
    assert sorted({reason[:32] for reason in cells.reason.dropna()}) == [
        "OpenSSL is not known to have asc",
        "The path provider does not tell ",
        "own-c takes a message in one pie",
    ]
    for folder in ("algorithms", "variants", "cores"):
        shutil.rmtree(folder)
    assert publish(find_run("study"))[1] == 0


@pytest.mark.slow
def test_the_example_is_forecast_with_its_own_c_as_the_rival(example):
    example("ascon")
    done = command("offloadbench", "run", "mine", "--forecast", "zedboard")
    assert done.returncode == 0, done.stderr
    said = " ".join(done.stderr.split())
    assert "Yes. On the Zedboard, offloading ascon-aead128 from memory pays from" in said
    assert re.search(r"ascon is [4-9]\.\d+× \[.*\] as fast as your C code", said)


@pytest.mark.parametrize("engine", ["own-c", "ascon"])
@pytest.mark.parametrize("length", [0, 33, 300_000])
def test_crypt_goes_there_and_back(example, engine, length):
    example("ascon")
    Path("in").write_bytes(text := random.Random(1).randbytes(length))
    key, files = ("01" * 16, "02" * 16), [Path(name) for name in ("in", "sealed", "out")]
    crypt(engine, "ascon-aead128", False, *key, *files[:2])
    crypt("own-c", "ascon-aead128", True, *key, *files[1:])
    assert Path("out").read_bytes() == text and Path("sealed").stat().st_size == length + 16


def test_a_cipher_in_c_and_a_digest_of_openssls(shapes):
    Path("algorithms/s.py").write_text(
        "import hashlib\ndef digest(text): print('chatter'); return hashlib.sha3_256(text).digest()"
    )
    Path("algorithms/short.rsp").write_text(
        f"[L = 256]\r\n\r\nLen = 0\r\nMsg = 00\r\nMD = {hashlib.sha3_256().hexdigest()}\r\n"
    )
    # The user's file takes the place of ours.
    Path("algorithms/SHA1.yml").write_text(
        "{kind: digest, block_bytes: 136, result_bytes: 32, reference: s.py, openssl: SHA3-256, "
        "known_answers_file: short.rsp}"
    )
    files = {"workload": "file", "size": 1000, "folder": "tmpfs"}
    summary = measure(
        files | {"algorithm": "sha1", "chunk": 256},
        files | {"algorithm": "toy-stream", "engine": "own-c", "op": ["encrypt", "decrypt"]},
    )
    assert set(summary.status) == {"ok"} and summary.cell.nunique() == 3


def test_wrong_c_is_shown_byte_by_byte(shapes):
    source = Path("algorithms/toy_stream.c")
    source.write_text(source.read_text().replace("251", "256"))
    cell = {"workload": "sink", "algorithm": "toy-stream", "engine": "own-c", "size": 300}
    assert "byte 251 of the text is" in row(measure(cell))["reason"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("ascon.py", "permute(state ^ block, 8)", "permute(state ^ block, 6)", "known answer 1 is"),
        ("ascon.py", "def encrypt", "def seal", "no function encrypt(key, iv, associated, text)"),
        ("ascon.py", "RATE = 16", "RATE = 1 / 0", "ascon.py, line 4: it cannot be loaded (Zero"),
        (
            "ascon.py",
            " + tag.to_bytes(16, ",
            " + tag.to_bytes(17, ",
            "gave 25 bytes. It must give 24",
        ),
        (
            DECLARED.name,
            "iv_bytes: 16",
            "iv_bytes: 12",
            "of 16, 16, 16 bytes, and not of 16, 12, 16",
        ),
        (DECLARED.name, "kind: aead", "kind: cipher", "a cipher has no tag"),
        (DECLARED.name, "key: 2ED5", "key: 2ED", "is not whole bytes in hexadecimal"),
        (DECLARED.name, "c: ascon.c", "c: ascon.py", "ascon.py is no .c file"),
    ],
)
def test_a_wrong_declaration_is_refused_before_anything_runs(example, file, old, new, message):
    example("ascon")
    file = Path("algorithms", file)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))
    write_study(ASCON | {"workload": "sink", "size": 64, "engine": "own-c"})
    with pytest.raises(BadInput, match=re.escape(message)):
        plan(dry_run=True)


def test_a_broken_file_troubles_only_those_who_use_it(example):
    example("ascon")
    DECLARED.write_text("kind: [")
    write_study({"workload": "sink", "algorithm": "sha256", "size": 64})
    assert len(plan(dry_run=True).batches) == 1
    with pytest.raises(BadInput, match="not valid YAML"):
        ALGORITHMS["ascon-aead128"]


@pytest.mark.parametrize("digits", ["12345678", "00001234", "0x00ff", "1e10", "0b11", "00"])
def test_hexadecimal_that_looks_like_a_number_stays_as_it_was_typed(shapes, digits):
    file = Path("algorithms/toy-stream.yaml")
    file.write_text(re.sub(r"input: \w+", f"input: {digits}", file.read_text()))
    assert ALGORITHMS["toy-stream"].known_answers[0].input == digits.removeprefix("0x")


def test_files_of_known_answers_are_read_in_each_of_their_forms(folder):
    chance = random.Random(2)
    forms = [
        "Count = 1|Key = {k}|Nonce = {i}|PT = {p}|AD = {a}|CT = {c}{t}|",
        "[Keylen = 128]||Count = 0|Key = {k}|IV = {i}|CT = {c}|AAD = {a}|Tag = {t}|PT = {p}|",
        "# A comment|KEY={k}|IV={i}|AAD={a}|PLAINTEXT={p}|CIPHERTEXT={c}{t}",
    ]
    forged = "Key = 00|IV = 00|CT = 00|Tag = 00|FAIL|"
    for form in forms:
        parts = [
            {n: chance.randbytes(chance.randrange(3)).hex() for n in "kipact"} for _ in range(9)
        ]
        text = "|".join([*(form.format(**each).upper() for each in parts), "", forged])
        Path("kat").write_text(text.replace("|", chance.choice(["\n", "\r\n"])), "utf-8-sig")
        wanted = [Vector(p["p"], p["c"] + p["t"], p["k"], p["i"], p["a"]) for p in parts]
        assert read_vectors(Path("kat")) == wanted
