import random
from contextlib import suppress

import pytest

from offloadbench.spec.units import format_size, parse_seconds, parse_size


@pytest.mark.parametrize(
    "text", ["32 KiB", "32KiB", "32k", "32K", "32 kib", " 32\N{NO-BREAK SPACE}KIB ", "32768", 32768]
)
def test_spellings_of_one_size(text):
    assert parse_size(text) == 32768


@pytest.mark.parametrize(
    ("text", "size"),
    [("1.5 MiB", 3 << 19), ("1 MB", 10**6), ("32 kB", 32000), ("1g", 2**30), ("16 bytes", 16)],
)
def test_units(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize(
    "text", ["", "0", "-1", "1.5", "1,024", "024", "1e3", "32 KiBs", "KiB", "0.1 KiB", "9" * 5000]
)
def test_what_is_not_a_size(text):
    with pytest.raises(ValueError, match=r"is not a size.*32 KiB"):
        parse_size(text)


def test_a_printed_size_reads_back():
    chance = random.Random(1)
    for _ in range(2000):
        size = chance.randint(1, 5000) * chance.choice([1, 1000, 1024]) ** chance.randint(1, 4)
        assert parse_size(format_size(size)) == size


def test_any_text_is_a_size_or_is_refused():
    chance, accepted = random.Random(2), 0
    for _ in range(5000):
        text = "".join(chance.choices("0123456789 .,-kKmMiB٣²", k=chance.randint(1, 5)))
        with suppress(ValueError):
            assert parse_size(text) == parse_size(text.upper()) > 0
            accepted += 1
    assert accepted > 500


def test_durations():
    assert [parse_seconds(text) for text in ("2.5 s", 10, "2 MIN")] == [2.5, 10, 120]
