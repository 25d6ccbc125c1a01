"""The standards' known answers, and what is peculiar to AES, through the driver."""

import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from hardware.driver import Device, DriverError
from offloadbench.spec.variant import load_variant

# FIPS 197, appendix C. The key is the bytes 0, 1, 2, and so on.
FIPS_PLAINTEXT = bytes.fromhex("00112233445566778899aabbccddeeff")
FIPS_CIPHERTEXTS = {
    128: "69c4e0d86a7b0430d8cdb78070b4c55a",
    192: "dda97ca4864cdfe06eaf70a0ec0d7191",
    256: "8ea2b7ca516745bfeafc49904b496089",
}

# NIST SP 800-38A, appendix F: the first two blocks of each example.
MODES_PLAINTEXT = bytes.fromhex("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51")
MODES_KEYS = {
    "128": "2b7e151628aed2a6abf7158809cf4f3c",
    "192": "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
    "256": "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4",
}
MODES_IVS = {"ecb": b"", "cbc": bytes(range(16)), "ctr": bytes(range(0xF0, 0x100))}
MODES_CIPHERTEXTS = {
    "aes-128-ecb": "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf",
    "aes-192-ecb": "bd334f1d6e45f25ff712a214571fa5cc974104846d0ad3ad7734ecb3ecee4eef",
    "aes-256-ecb": "f3eed1bdb5d2a03c064b5a7e3db181f8591ccb10d410ed26dc5ba74a31362870",
    "aes-128-cbc": "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2",
    "aes-192-cbc": "4f021db243bc633d7178183a9fa071e8b4d9ada9ad7dedf4e5e738763f69145a",
    "aes-256-cbc": "f58c4c04d6e5f1ba779eabfb5f7bfbd69cfc4e967edb808d679f777bc6702c7d",
    "aes-128-ctr": "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff",
    "aes-192-ctr": "1abc932417521ca24f2b0459fe7e6e0b090339ec0aa6faefd5ccc2c6f4ce8e94",
    "aes-256-ctr": "601ec313775789a5b7a7f504bbf3d228f443e3ca4d62b59aca84e990cacaf5c5",
}

# McGrew and Viega, "The Galois/Counter Mode of Operation", appendix B.
GCM_KEY = bytes.fromhex("feffe9928665731c6d6a8f9467308308") * 2
GCM_IV = bytes.fromhex("cafebabefacedbaddecaf888")
GCM_ASSOCIATED = bytes.fromhex("feedfacedeadbeeffeedfacedeadbeefabaddad2")
GCM_PLAINTEXT = bytes.fromhex(
    "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
    "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b391aafd255"
)
# For each key size, the four cases with a 96-bit IV. A right tag vouches for the ciphertext too.
GCM_TAGS = {
    128: (
        "58e2fccefa7e3061367f1d57a4e7455a",
        "ab6e47d42cec13bdf53a67b21257bddf",
        "4d5c2af327cd64a62cf35abd2ba6fab4",
        "5bc94fbc3221a5db94fae95ae7121a47",
    ),
    192: (
        "cd33b28ac773f74ba00ed1f312572435",
        "2ff58d80033927ab8ef4d4587514f0fb",
        "9924a7c8587336bfb118024db8674a14",
        "2519498e80f1478f37ba55bd6d27618c",
    ),
    256: (
        "530f8afbc74536b9a963b4f1c4cb738b",
        "d0d1c8a799996bf0265b98b5d48ab919",
        "b094dac5d93471bdec1a502270e3cc6c",
        "76fc6ece0f4e1768cddf8853bb2d551b",
    ),
}


@pytest.fixture(scope="module", params=["aes-iterative", "aes-pipelined"])
def device(request):
    with Device(request.param) as opened:
        yield opened


@pytest.fixture(scope="module", params=["aes-gcm", "suite"])
def gcm_device(request):
    with Device(request.param) as opened:
        yield opened


def reference(key, mode, plaintext):
    return Cipher(algorithms.AES(key), mode).encryptor().update(plaintext)


def check_both_ways(device, algorithm, key, iv, plaintext, ciphertext):
    assert device.session(algorithm, "encrypt", key).run(plaintext, iv)[0] == ciphertext
    assert device.session(algorithm, "decrypt", key).run(ciphertext, iv)[0] == plaintext


@pytest.mark.parametrize("bits", FIPS_CIPHERTEXTS)
def test_fips_197(device, bits):
    key, ciphertext = bytes(range(bits // 8)), bytes.fromhex(FIPS_CIPHERTEXTS[bits])
    check_both_ways(device, f"aes-{bits}-ecb", key, b"", FIPS_PLAINTEXT, ciphertext)


@pytest.mark.parametrize("algorithm", MODES_CIPHERTEXTS)
def test_sp_800_38a(device, algorithm):
    _, bits, mode = algorithm.split("-")
    key, ciphertext = bytes.fromhex(MODES_KEYS[bits]), bytes.fromhex(MODES_CIPHERTEXTS[algorithm])
    check_both_ways(device, algorithm, key, MODES_IVS[mode], MODES_PLAINTEXT, ciphertext)


@pytest.mark.parametrize("bits", GCM_TAGS)
@pytest.mark.parametrize("case", range(4))
def test_gcm_specification(gcm_device, bits, case):
    key, iv, plaintext, associated = [
        (bytes(32), bytes(12), b"", b""),
        (bytes(32), bytes(12), bytes(16), b""),
        (GCM_KEY, GCM_IV, GCM_PLAINTEXT, b""),
        (GCM_KEY, GCM_IV, GCM_PLAINTEXT[:60], GCM_ASSOCIATED),
    ][case]
    algorithm, key = f"aes-{bits}-gcm", key[: bits // 8]
    ciphertext, tag = gcm_device.session(algorithm, "encrypt", key).run(plaintext, iv, associated)
    assert tag.hex() == GCM_TAGS[bits][case]
    assert ciphertext + tag == AESGCM(key).encrypt(iv, plaintext, associated)
    opener = gcm_device.session(algorithm, "decrypt", key)
    assert opener.run(ciphertext, iv, associated, tag)[0] == plaintext


@pytest.mark.parametrize("carry_bytes", [1, 2, 4, 8, 12, 15, 16])
def test_the_counter_carries_in_the_engine_and_in_the_driver(device, carry_bytes):
    chance = random.Random(carry_bytes)
    key, plaintext = chance.randbytes(16), chance.randbytes(128)
    iv = bytes(16 - carry_bytes) + b"\xff" * (carry_bytes - 1) + b"\xfd"
    session = device.session("aes-128-ctr", "encrypt", key)
    session.begin(iv)
    # After a short block, the driver works out the counter for itself.
    ciphertext = session.update(plaintext[:85]) + session.update(plaintext[85:])
    assert ciphertext == reference(key, modes.CTR(iv), plaintext)


def test_gcm_shares_the_cipher_with_cbc_in_mid_message(gcm_device):
    chance = random.Random(1)
    key, other_key, iv, plaintext = (chance.randbytes(length) for length in (32, 16, 16, 96))
    gcm = gcm_device.session("aes-256-gcm", "encrypt", key)
    cbc = gcm_device.session("aes-128-cbc", "encrypt", other_key)
    gcm.begin(iv[:12], b"header")
    cbc.begin(iv)
    sealed, chained = gcm.update(plaintext[:37]), cbc.update(plaintext[:48])
    sealed, chained = sealed + gcm.update(plaintext[37:]), chained + cbc.update(plaintext[48:])
    assert sealed + gcm.finish() == AESGCM(key).encrypt(iv[:12], plaintext, b"header")
    assert chained == reference(other_key, modes.CBC(iv), plaintext)


@pytest.mark.parametrize("length", [0, 15, 20, 33, 64])
def test_other_key_lengths_are_refused(device, length):
    with pytest.raises(DriverError, match="UNSUPPORTED"):
        device.session("aes-128-ecb", "encrypt", bytes(length))


@pytest.mark.parametrize(
    ("parameters", "bits", "op"),
    [
        ({"Pipelined": 1, "Key128": 0, "Key192": 0, "Decrypt": 0}, 256, "encrypt"),
        ({"Pipelined": 1, "Key192": 0, "Key256": 0, "Encrypt": 0}, 128, "decrypt"),
        ({"Pipelined": 0, "Key128": 0, "Key256": 0, "Encrypt": 0}, 192, "decrypt"),
    ],
)
def test_a_trimmed_engine_does_what_is_left_and_refuses_the_rest(parameters, bits, op):
    whole = load_variant("aes-pipelined")
    trimmed = whole.model_copy(update={"engines": {"aes_engine": parameters}})
    texts = [FIPS_PLAINTEXT, bytes.fromhex(FIPS_CIPHERTEXTS[bits])]
    given, wanted = texts if op == "encrypt" else reversed(texts)
    with Device(trimmed) as device:
        session = device.session(f"aes-{bits}-ecb", op, bytes(range(bits // 8)))
        assert session.run(given * 40)[0] == wanted * 40

        others = {(size, each) for size in FIPS_CIPHERTEXTS for each in ("encrypt", "decrypt")}
        for size, each in others - {(bits, op)}:
            with pytest.raises(DriverError, match="UNSUPPORTED"):
                device.session(f"aes-{size}-ecb", each, bytes(size // 8))
        with pytest.raises(DriverError, match="UNSUPPORTED"):
            device.session(f"aes-{bits}-gcm", op, bytes(bits // 8))
