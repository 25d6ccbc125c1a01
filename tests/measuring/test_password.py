"""`offloadbench crypt --pass` beside `openssl enc -pbkdf2`."""

import random
import subprocess
from pathlib import Path

import pytest

from offloadbench.errors import BadInput, OffloadbenchError
from offloadbench.measure.crypt import crypt
from support.running import BIN

pytestmark = pytest.mark.usefixtures("folder")
DATA = random.Random(1).randbytes(1000)


def through(data, algorithm, password, decrypt=False, engine="openssl", key="", iterations=None):
    Path("in").write_bytes(data)
    crypt(engine, algorithm, decrypt, key, "", Path("in"), Path("out"), password, iterations)
    return Path("out").read_bytes()


def openssl(data, algorithm, *options):
    command = ["openssl", "enc", f"-{algorithm}", "-pbkdf2", *options]
    return subprocess.check_output(command, input=data)


@pytest.mark.parametrize(
    ("engine", "algorithm", "password"),
    [
        ("openssl", "aes-128-ecb", "pass:with: a colon "),
        ("openssl", "aes-192-ctr", "env:SECRET"),
        ("openssl-nosimd", "chacha20", "file:secret"),
        ("aes-iterative-slow", "aes-256-cbc", "pass:pässwörd"),
    ],
)
def test_each_opens_what_the_other_made(monkeypatch, engine, algorithm, password):
    monkeypatch.setenv("SECRET", "from the environment")
    Path("secret").write_text("first line \nsecond line\n")
    ours = through(DATA, algorithm, password, engine=engine)
    assert openssl(ours, algorithm, "-d", "-pass", password) == DATA
    theirs = openssl(DATA, algorithm, "-pass", password, "-iter", "7")
    assert through(theirs, algorithm, password, True, engine, iterations=7) == DATA


def test_the_command_takes_the_salt_from_a_pipe():
    words = ["crypt", "--engine", "openssl", "--algorithm", "aes-256-cbc", "--pass", "pass:x"]
    sealed = openssl(DATA, "aes-256-cbc", "-pass", "pass:x", "-iter", "3")
    command = [BIN / "offloadbench", *words, "--iter", "3", "--decrypt", "-", "-"]
    assert subprocess.check_output(command, input=sealed) == DATA


def test_the_salt_is_new_each_time_and_an_aead_notices_a_wrong_password():
    sealed = through(DATA, "aes-256-gcm", "pass:right")
    assert through(DATA, "aes-256-gcm", "pass:right")[16:] != sealed[16:]
    assert through(sealed, "aes-256-gcm", "pass:right", decrypt=True) == DATA
    with pytest.raises(OffloadbenchError, match="Check the password"):
        through(sealed, "aes-256-gcm", "pass:wrong", decrypt=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"password": "hunter2"}, "say where the password is"),
        ({"password": "env:NOT_SET_ANYWHERE"}, "missing"),
        ({"password": "file:absent"}, "absent: No such file"),
        ({"password": "file:windows"}, "CRLF"),
        ({"password": "file:long"}, "too long"),
        ({"key": "11" * 32}, "Leave out --key"),
        ({"algorithm": "sha256"}, "takes no password"),
        ({"engine": "passthrough"}, "protect nothing"),
        ({"iterations": 0}, "--iter cannot be 0"),
        ({"password": None, "iterations": 5}, "Add --pass"),
        ({"decrypt": True}, "Salted__"),
    ],
)
def test_bad_input_is_refused_and_the_password_is_not_shown(options, message):
    Path("windows").write_bytes(b"hunter2\r\n")
    Path("long").write_bytes(b"hunter2" * 200)
    Path("out").write_text("as it was")
    with pytest.raises(BadInput, match=message) as refusal:
        through(DATA, **{"algorithm": "aes-256-ctr", "password": "pass:hunter2", **options})
    assert "hunter2" not in str(refusal.value)
    assert Path("out").read_text() == "as it was"
