import random
from itertools import pairwise

import pytest

from offloadbench.report.drawing.flames import LEAST_SHARE, Frame, frames


def test_a_caller_lies_under_its_callees_and_takes_the_larger_part():
    stacks = {"ssh;libcrypto.so.3 ?": 6, "ssh;libc read;[kernel] vfs_read": 3, "ssh;libc read": 1}
    assert set(frames(stacks, drives=False)) == {
        Frame("ssh", 0, 0, 1, "crypto"),
        Frame("libc read", 1, 0, 0.4, "kernel"),
        Frame("[kernel] vfs_read", 2, 0.1, 0.3, "kernel"),
        Frame("libcrypto.so.3 ?", 1, 0.4, 0.6, "crypto"),
    }


@pytest.mark.parametrize("seed", range(20))
def test_frames_never_overlap_or_overhang(seed):
    chance = random.Random(seed)
    # As whole strings, "a b" would sort between "a" and "a;a".
    stacks = {
        ";".join(chance.choices(["a", "a b", "ab"], k=chance.randint(1, 5))): chance.randint(1, 99)
        for _ in range(40)
    }
    found = sorted(frames(stacks, drives=False), key=lambda frame: (frame.depth, frame.start))
    assert sum(frame.width for frame in found if not frame.depth) == pytest.approx(1)
    for before, frame in pairwise(found):
        assert frame.width >= LEAST_SHARE
        assert frame.depth > before.depth or frame.start >= before.start + before.width - 1e-9
        assert not frame.depth or any(
            below.start <= frame.start <= below.start + below.width - frame.width + 1e-9
            for below in found
            if below.depth == frame.depth - 1
        )
