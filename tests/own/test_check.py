"""`offloadbench check`, and what a run says of a faulty core."""

import json
import random
import re
import shlex
import shutil
import time
from pathlib import Path

import pytest

from offloadbench.build.cache import DEADLINE_VARIABLE, ensure_built, run_tool
from offloadbench.cli.check import check
from offloadbench.errors import BadInput, OffloadbenchError
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.messages import first_difference
from offloadbench.measure.checking.case import read_case
from offloadbench.scheduling.publish import publish
from offloadbench.store.run import find_run
from support.running import command, measure, row, rows

KEPT = Path("checks/faulty")
ASCON = {"workload": "latency", "engine": "faulty", "algorithm": "ascon-aead128", "size": 64}
KEY = "--key", "00" * 16, "--iv", "01" * 16


@pytest.fixture
def plant(example):
    example("ascon")
    shutil.copy(Path(__file__).with_name("faulty_ascon.sv"), "cores")
    variant = Path("variants/ascon.yaml").read_text().replace("ascon_core", "faulty_ascon")
    Path("variants/faulty.yaml").write_text(variant.replace("  parameters: {Rounds: 1}\n", ""))
    return Path("fault").write_text


def test_a_right_core_passes_whatever_it_prints(plant, capsys):
    plant("prints")
    assert check("Faulty", None, None) == 0
    shown = capsys.readouterr()
    assert "decrypt: 9 cycles a block, or 169 MB/s at 95 MHz.\n" in shown.out
    assert "oops" not in shown.out + shown.err
    assert "oops" in (KEPT / "simulation.log").read_text()


@pytest.mark.parametrize(
    ("fault", "failed", "smallest", "said"),
    [
        ("tag", 11, "encrypt of 0 bytes", "Byte 1 of the tag is 0x"),
        ("decrypt", 11, "decrypt of 0 bytes", "was refused"),
        ("byte-4099", 1, "encrypt of 4,100 bytes", "Byte 4,099 of the text is 0x"),
        ("ignores-associated", 10, "encrypt of 0 bytes with 1 of associated data", "of the tag"),
        ("stale-key", 3, "encrypt of 0 bytes; then ascon-aead128 encrypt of 0 bytes", "of the tag"),
        ("no-reset", 11, "encrypt of 0 bytes", "one of them lacks a reset"),
        ("no-tlast", 11, "encrypt of 1 byte", "m_axis_tlast is 0 with a word that is the last"),
        ("fatal", 11, "encrypt of 0 bytes", "faulty_ascon.sv, line 56: the 128-bit key is weak."),
        ("no-back-pressure", 1, "of the time", "m_axis_t"),
        (
            "hangs",
            8,
            "encrypt of 33 bytes",
            "(send text), s_axis_tvalid offers a word, and s_axis_tready stays",
        ),
    ],
)
@pytest.mark.slow
def test_a_fault_is_found_and_shrunk(plant, capsys, fault, failed, smallest, said):
    plant(fault)
    assert check("faulty", None, None) == 1
    shown = capsys.readouterr().out
    assert shown.count("FAILED") == failed, shown
    assert f"{smallest}.\n" in shown and said in shown, shown
    assert check("faulty", KEPT, None) == 1
    plant("none")
    assert check("faulty", KEPT, None) == 0


def test_a_wrong_byte_in_a_run_is_named_kept_and_drawn(plant):
    plant("byte-4099")
    summary = measure(ASCON | {"size": [64, 8192]})
    assert row(summary, size_bytes=64, metric="latency")["status"] == "ok"
    reason = row(summary, status="failed")["reason"]
    found = re.search(r"byte 4,099 of the text is (0x..), and the reference has (0x..)", reason)
    assert "The tag is right." in reason
    kept = Path(re.search(r"outputs are in (\S+)\. ", reason)[1])
    key, iv, text, expected, actual = (
        (kept / f"{name}.bin").read_bytes() for name in ("key", "iv", "input", "expected", "actual")
    )
    assert expected == ALGORITHMS["ascon-aead128"].seal(key, iv, b"", text)
    assert (actual[4099], expected[4099]) == (int(found[1], 16), int(found[2], 16))
    assert actual[4099] ^ expected[4099] == 0x10

    # The id that the run prints is a folder.
    message, status = publish(find_run("study"))
    assert status == 1 and f"\n{kept.parent.name}: wrong output" in message

    done = command(*shlex.split(reason.partition("For a waveform: ")[2]))
    assert done.returncode == 1 and "Byte 4,099 of the text" in done.stdout
    waveform = (kept / "waveform.vcd").read_text()
    code = re.search(r"\$var wire +128 (\S+) m_axis_tdata", waveform)[1]
    wrong_word = int.from_bytes(actual[4096:4112], "little")
    assert f"b{wrong_word:0128b} {code}\n" in waveform


@pytest.mark.parametrize(
    ("fault", "op", "said"),
    [
        ("ignores-associated", "encrypt", "with 21 of associated data, byte 0 of the text"),
        ("decrypt", "decrypt", "was refused. The text is right."),
        ("hangs", "encrypt", "s_axis_tvalid offers a word, and s_axis_tready stays low"),
        ("finish", "encrypt", "The simulation ended at faulty_ascon.sv, line 55: $finish."),
        ("fatal", "encrypt", "line 56: the 128-bit key is weak."),
    ],
)
def test_a_fault_fails_its_cell_and_not_the_run(plant, fault, op, said):
    plant(fault)
    summary = measure(ASCON | {"engine": ["faulty", "own-c"], "op": op})
    assert said in row(summary, engine="faulty")["reason"]
    assert set(rows(summary, engine="own-c").status) == {"ok"}


def test_what_a_core_prints_is_never_data(plant):
    plant("prints")
    assert set(measure(ASCON).status) == {"ok"}
    (log,) = Path("results/study/samples").glob("*/*/simulation.log")
    lines = [
        '{"seconds": oops, agent: display',
        "stderr",
        "opened",
        "$system is not run: echo shell",
    ]
    assert log.read_text().splitlines()[:4] == lines

    Path("in").write_bytes(text := bytes(range(64)))
    crypt = "crypt", "--engine", "faulty", "--algorithm", "ascon-aead128", *KEY, "in", "out"
    done = command("offloadbench", *crypt)
    sealed = ALGORITHMS["ascon-aead128"].seal(bytes(16), b"\1" * 16, b"", text)
    assert Path("out").read_bytes() == sealed
    assert "oops" in Path(re.search(r"printed is in (.*)\.\n", done.stderr)[1]).read_text()
    plant("finish")
    done = command("offloadbench", *crypt)
    assert (done.returncode, Path("out").read_bytes()) == (1, sealed) and "$finish" in done.stderr


def test_an_engine_on_the_socket_is_checked_too(example, capsys):
    example("core")
    core = Path("cores/small_chacha.v")
    # It hangs on the byte 0xff, which the last of the tests' keys begins with.
    hangs = "reg stuck = 0;\nalways @(posedge clk_i) if (reg_write_i && reg_address_i == 0) "
    hangs += "stuck <= &reg_data_i;\nassign busy_o = stuck || "
    core.write_text(core.read_text().replace("assign busy_o = ", hangs))
    assert check("small-chacha", None, None) == 1
    shown = capsys.readouterr().out
    assert re.findall(r"^(.+?) +FAILED", shown, re.M) == ["new keys"]
    assert "It hangs: busy_o stays high" in shown


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"key": "00"}, "A key or IV of the case does not suit"),
        ({"text": "xy"}, "messages.0.text"),
        ({"algorithm": "sha1"}, "faulty cannot encrypt with sha1"),
        ({"pieces": [0]}, "A text or piece of the case"),
    ],
)
def test_a_case_that_was_edited_wrongly_is_refused(plant, change, message):
    probe = {"algorithm": "ascon-aead128", "op": "encrypt", "key": "00" * 16, "iv": "00" * 16}
    Path("case.json").write_text(json.dumps({"messages": [probe]}), encoding="utf-8-sig")
    assert len(read_case(Path("case.json")).messages) == 1
    Path("case.json").write_text(json.dumps({"messages": [probe | change]}))
    with pytest.raises(BadInput, match=message):
        check("faulty", Path("case.json"), None)


def test_the_first_difference_is_found_anywhere():
    chance = random.Random(1)
    for _ in range(300):
        right = chance.randbytes(chance.randrange(1, 200))
        at = chance.randrange(len(right))
        wrong = right[:at] + bytes([right[at] ^ 1]) + chance.randbytes(len(right) - at - 1)
        assert first_difference(right, wrong) == at


def test_a_long_build_says_so_and_ends_at_its_deadline(folder, monkeypatch, capsys):
    monkeypatch.setattr("offloadbench.waiting.PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr("offloadbench.paths.cache", lambda: folder)
    monkeypatch.setenv(DEADLINE_VARIABLE, "0.005")
    slow = ["sh", "-c", "(sleep 0.6; touch late) & wait"]
    with pytest.raises(
        OffloadbenchError, match=f"stopped after 0.005 minutes.*{DEADLINE_VARIABLE}"
    ):
        ensure_built("slow", lambda _: run_tool(slow, folder), "a slow thing")
    assert capsys.readouterr().err == "Building a slow thing, which is then cached.\n"
    time.sleep(0.5)
    assert not Path("late").exists() and not Path("slow").exists()
