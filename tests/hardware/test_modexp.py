"""Modular exponentiation, through the driver."""

import hashlib
import random

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from hardware.driver import Device, DriverError
from offloadbench.spec.variant import load_variant

pytestmark = pytest.mark.slow


@pytest.fixture
def device():
    with Device("modexp") as opened:
        yield opened


def open_key(device, bits, modulus, exponent):
    key = modulus.to_bytes(bits // 8) + exponent.to_bytes(bits // 8)
    return device.session(f"modexp-{bits}", "exponentiate", key)


def powers(session, bits, bases):
    size = bits // 8
    output, _ = session.run(b"".join(base.to_bytes(size) for base in bases))
    return [int.from_bytes(output[at : at + size]) for at in range(0, len(output), size)]


def random_modulus(rng, bits):
    return rng.getrandbits(bits) | 1 << bits - 1 | 1


def check_random_power(device, bits):
    rng = random.Random(bits)
    modulus, exponent = random_modulus(rng, bits), rng.getrandbits(bits)
    base = rng.randrange(modulus)
    session = open_key(device, bits, modulus, exponent)
    assert powers(session, bits, [base]) == [pow(base, exponent, modulus)]


@pytest.mark.parametrize("bits", [1024, 2048, 4096])
def test_a_random_power_takes_the_declared_cycles(device, bits):
    check_random_power(device, bits)
    declared = device.variant.algorithms[f"modexp-{bits}"]["exponentiate"]
    assert device.counters().compute_cycles == pytest.approx(declared, rel=0.001)


def oakley_group_2():
    """The 1024-bit prime of RFC 2409, section 6.2, from its formula. Pi is Machin's."""
    scale = 2 ** (894 + 64)

    def arccot(x):
        return sum((-1) ** n * (scale // ((2 * n + 1) * x ** (2 * n + 1))) for n in range(250))

    pi = 4 * (4 * arccot(5) - arccot(239)) >> 64
    return 2**1024 - 2**960 - 1 + 2**64 * (pi + 129093)


def test_the_generator_of_a_standard_group_has_its_known_order(device):
    prime = oakley_group_2()
    session = open_key(device, 1024, prime, (prime - 1) // 2)
    assert powers(session, 1024, [2, prime - 2]) == [1, prime - 1]


def test_an_rsa_signature_is_the_one_that_cryptography_makes(device):
    """The primes are Mersenne's, so the modulus has 1,128 bits and needs leading zeros."""
    p, q, e = 2**607 - 1, 2**521 - 1, 65537
    d = pow(e, -1, (p - 1) * (q - 1))
    public = rsa.RSAPublicNumbers(e, p * q)
    key = rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public)
    signature = int.from_bytes(key.private_key().sign(b"abc", padding.PKCS1v15(), hashes.SHA256()))

    [encoded] = powers(open_key(device, 1152, p * q, e), 1152, [signature])
    assert encoded.to_bytes(144).endswith(hashlib.sha256(b"abc").digest())
    assert powers(open_key(device, 1152, p * q, d), 1152, [encoded]) == [signature]


@pytest.mark.parametrize("modulus", [1, 3, 2**16 + 1, 3**80, 2**127 + 1, 2**128 - 1])
@pytest.mark.parametrize("exponent", [0, 1, 2, 65537, 2**127, 2**128 - 1])
def test_extreme_operands(device, modulus, exponent):
    """3 to a high power is a multiple of 3^80, which Montgomery's method leaves unreduced."""
    bases = [base % modulus for base in (0, 1, 3, -1)]
    results = powers(open_key(device, 128, modulus, exponent), 128, bases)
    assert results == [pow(base, exponent, modulus) for base in bases]


def test_a_short_key_ignores_what_a_longer_one_left(device):
    for bits in (768, 640, 512, 384, 256, 128):
        check_random_power(device, bits)


@pytest.mark.parametrize("bits", [256, 1024])
def test_the_cycles_depend_on_no_value(device, bits):
    rng = random.Random(5)
    full, other = 2**bits - 1, random_modulus(rng, bits)
    cases = [
        (full, 0, 0),
        (full, full, full - 1),
        (3, 1, 1),
        (other, rng.getrandbits(bits), rng.randrange(other)),
    ]
    cycles = set()
    for modulus, exponent, base in cases:
        session = open_key(device, bits, modulus, exponent)
        start = device.cycles()
        device.clear_counters()
        assert powers(session, bits, [base]) == [pow(base, exponent, modulus)]
        cycles.add((device.counters().compute_cycles, device.cycles() - start))
    assert len(cycles) == 1


def test_a_small_build():
    """With two stages a pass is as long as its digits, and the last pass has an idle stage."""
    engines = {"modexp_engine": {"MaxBits": 384, "Stages": 2}}
    small = load_variant("modexp").model_copy(update={"engines": engines})
    with Device(small) as device:
        for bits in (384, 128):
            check_random_power(device, bits)
        with pytest.raises(DriverError, match="UNSUPPORTED"):
            open_key(device, 512, 3, 1)


@pytest.mark.parametrize(
    ("bits", "modulus", "status"),
    [
        (128, 0, "BAD_ARGUMENT"),
        (128, 2**127, "BAD_ARGUMENT"),
        (0, 0, "UNSUPPORTED"),
        (192, 3, "UNSUPPORTED"),
        (4224, 3, "UNSUPPORTED"),
    ],
)
def test_a_bad_modulus_is_refused(device, bits, modulus, status):
    with pytest.raises(DriverError, match=status):
        open_key(device, bits, modulus, 0)


@pytest.mark.parametrize("bases", [[2**64 + 1], [2**64 + 2], [1, 2**127]])
def test_a_base_that_is_not_below_the_modulus_is_refused(device, bases):
    with pytest.raises(DriverError, match="BAD_ARGUMENT"):
        powers(open_key(device, 128, 2**64 + 1, 3), 128, bases)
