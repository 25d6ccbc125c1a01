"""The tunnels, and the ladder of protection that each can climb."""

from dataclasses import dataclass

UNTUNNELLED, TLS, SSH, OPENVPN, IPSEC, WIREGUARD = (
    "direct",
    "tls",
    "ssh",
    "openvpn",
    "ipsec",
    "wireguard",
)
NONE, CBC, CBC_HMAC, GCM, CHAPOLY = TUNNEL_CIPHERS = (
    "none",
    "aes-256-cbc",
    "aes-256-cbc-hmac-sha256",
    "aes-256-gcm",
    "chacha20-poly1305",
)
# What scp long chose by default. It is measured only where a study names it.
CTR_HMAC = "aes-128-ctr-hmac-sha256"
PROTECTIONS = (*TUNNEL_CIPHERS, CTR_HMAC)
SATURATING, PACED = PACINGS = ("saturating", "paced")
# Where the wall clock means nothing, a file only proves that the tunnel works.
PROOF_BYTES = 2**20
# ping keeps its time in the payload, and IPv4 holds no more beside its own header and ICMP's.
MIN_PING_BYTES, MAX_PING_BYTES = 16, 65507
# The agent holds a file in memory, and may have 32 bits.
MAX_FILE_BYTES = 2**30
# The machine's and the peer's inside a VPN, from the range for benchmarks (RFC 2544).
INNER_ADDRESSES = ("198.19.255.1", "198.19.255.2")


@dataclass(frozen=True)
class Kind:
    protections: tuple[str, ...]
    # Whether its crypto is always OpenSSL's, so that the CPU's instructions can be turned off.
    uses_openssl: bool = False
    shakes_hands: bool = False


TUNNELS = {
    UNTUNNELLED: Kind((NONE,)),
    TLS: Kind((CBC_HMAC, GCM, CHAPOLY), uses_openssl=True, shakes_hands=True),
    SSH: Kind((CBC_HMAC, GCM, CHAPOLY, CTR_HMAC), uses_openssl=True),
    OPENVPN: Kind(TUNNEL_CIPHERS, uses_openssl=True, shakes_hands=True),
    IPSEC: Kind(TUNNEL_CIPHERS),
    WIREGUARD: Kind((CHAPOLY,)),
}


def cipher_of(tunnel: str, protection: str) -> str:
    """What hardware must have, to take over. OpenSSH has its own Poly1305."""
    cipher = protection.removesuffix("-hmac-sha256")
    return cipher.removesuffix("-poly1305") if tunnel == SSH else cipher
