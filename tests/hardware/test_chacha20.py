"""ChaCha20 and ChaCha20-Poly1305, through the driver."""

import random
import struct

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from hardware.driver import Device, DriverError
from offloadbench.build import synthesis

VARIANTS = [f"chacha20-x{count}{split}" for count in (1, 2, 4) for split in ("", "-keystream")]
AEAD = "chacha20-poly1305"
PRIME = 2**130 - 5

# The plaintext of RFC 8439's examples.
SUNSCREEN = (
    b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the future, "
    b"sunscreen would be it."
)


def keystream(key, counter, nonce, length):
    """One block at a time, so that the counter's carry is stated here and not by the library."""
    blocks = b""
    for block in range(counter, counter + length // 64 + 1):
        iv = struct.pack("<Q", block % 2**64) + nonce
        blocks += Cipher(algorithms.ChaCha20(key, iv), None).encryptor().update(bytes(64))
    return blocks[:length]


@pytest.mark.parametrize("variant", VARIANTS)
def test_rfc_8439_section_2_4_2(variant):
    iv = bytes.fromhex("01000000 000000000000004a00000000")
    expected = bytes.fromhex(
        "6e2e359a2568f98041ba0728dd0d6981e97e7aec1d4360c20a27afccfd9fae0b"
        "f91b65c5524733ab8f593dabcd62b3571639d624e65152ab8f530c359f0861d8"
        "07ca0dbf500d6a6156a38e088a22b65e52bc514d16ccf806818ce91ab7793736"
        "5af90bbf74a35be6b40b8eedf2785e42874d"
    )
    key = bytes(range(32))
    with Device(variant) as device:
        assert device.session("chacha20", "encrypt", key).run(SUNSCREEN, iv)[0] == expected
        assert device.session("chacha20", "decrypt", key).run(expected, iv)[0] == SUNSCREEN


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("counter", [2**32 - 1, 2**32 - 6, 2**64 - 3])
def test_the_counter_carries_into_one_more_word(variant, counter):
    rng = random.Random(counter)
    key, nonce = rng.randbytes(32), rng.randbytes(8)
    with Device(variant) as device:
        session = device.session("chacha20", "encrypt", key)
        session.begin(struct.pack("<Q", counter) + nonce)
        # After a short block the driver sets the counter; within a request the engine counts.
        output = b"".join(session.update(bytes(length)) for length in (500, 1, 300))
        assert output == keystream(key, counter, nonce, 801)


@pytest.mark.parametrize("variant", VARIANTS)
def test_requests_of_any_number_of_beats_keep_the_instances_in_turn(variant):
    rng = random.Random(3)
    key, nonce = rng.randbytes(32), rng.randbytes(8)
    with Device(variant) as device:
        session = device.session("chacha20", "encrypt", key)
        for length in range(16, 640, 16):
            output, _ = session.run(bytes(length), bytes(8) + nonce)
            assert output == keystream(key, 0, nonce, length), length


@pytest.mark.parametrize("variant", ["chacha20-x1", "chacha20-x1-keystream", AEAD])
def test_a_short_key_is_refused(variant):
    with Device(variant) as device, pytest.raises(DriverError, match="UNSUPPORTED"):
        device.session(next(iter(device.variant.algorithms)), "encrypt", bytes(16))


def test_rfc_8439_section_2_8_2():
    key = bytes(range(0x80, 0xA0))
    nonce = bytes.fromhex("070000004041424344454647")
    associated = bytes.fromhex("50515253c0c1c2c3c4c5c6c7")
    ciphertext = bytes.fromhex(
        "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6"
        "3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36"
        "92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
        "3ff4def08e4b7a9de576d26586cec64b6116"
    )
    tag = bytes.fromhex("1ae10b594f09e26a7e902ecbd0600691")
    with Device(AEAD) as device:
        sealed = device.session(AEAD, "encrypt", key).run(SUNSCREEN, nonce, associated)
        opened = device.session(AEAD, "decrypt", key).run(ciphertext, nonce, associated, tag)
    assert sealed == (ciphertext, tag)
    assert opened == (SUNSCREEN, b"")


@pytest.mark.parametrize("associated_bytes", [0, 1, 15, 16, 17, 64, 65, 300_001])
def test_associated_data_and_text_are_each_padded(associated_bytes):
    rng = random.Random(associated_bytes)
    key, nonce, associated = rng.randbytes(32), rng.randbytes(12), rng.randbytes(associated_bytes)
    with Device(AEAD) as device:
        session = device.session(AEAD, "encrypt", key)
        for text in map(rng.randbytes, (0, 1, 16, 79)):
            expected = ChaCha20Poly1305(key).encrypt(nonce, text, associated)
            assert b"".join(session.run(text, nonce, associated)) == expected


def associated_data_that_sums_to(residue, key, nonce, rng):
    """Two blocks, for a message without text, that leave `residue` in Poly1305's accumulator."""
    one_time_key = Cipher(algorithms.ChaCha20(key, bytes(4) + nonce), None).encryptor()
    r = int.from_bytes(one_time_key.update(bytes(16)), "little")
    r &= 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF
    inverse, marker = pow(r, -1, PRIME), 2**128
    while True:
        first = rng.getrandbits(128)
        before_lengths = residue * inverse - (32 + marker)
        second = (before_lengths * inverse - (first + marker) * r - marker) % PRIME
        if second < marker:
            return first.to_bytes(16, "little") + second.to_bytes(16, "little")


@pytest.mark.parametrize("residue", [-2, -1, 0, 1, 4, 5, 6])
def test_the_tag_is_fully_reduced_next_to_the_prime(residue):
    rng = random.Random(residue)
    key, nonce = rng.randbytes(32), rng.randbytes(12)
    associated = associated_data_that_sums_to(residue, key, nonce, rng)
    with Device(AEAD) as device:
        _, tag = device.session(AEAD, "encrypt", key).run(b"", nonce, associated)
    assert tag == ChaCha20Poly1305(key).encrypt(nonce, b"", associated)


def test_the_largest_blocks_do_not_overflow_the_accumulator():
    rng = random.Random(4)
    ones = b"\xff" * 4096
    with Device(AEAD) as device:
        for _ in range(20):
            key, nonce = rng.randbytes(32), rng.randbytes(12)
            _, tag = device.session(AEAD, "encrypt", key).run(b"", nonce, ones)
            assert tag == ChaCha20Poly1305(key).encrypt(nonce, b"", ones)


def test_poly1305_alone_takes_its_declared_cycles():
    """Associated data does not go through ChaCha20."""
    [core] = [design for design in synthesis.designs() if design.name == "poly1305"]
    with Device(AEAD) as device:
        session, cycles = device.session(AEAD, "encrypt", bytes(32)), []
        for blocks in (100, 500):
            device.clear_counters()
            session.run(b"", bytes(12), bytes(16 * blocks))
            cycles.append(device.counters().compute_cycles)
    assert cycles[1] - cycles[0] == 400 * core.cycles_per_block["poly1305"]
