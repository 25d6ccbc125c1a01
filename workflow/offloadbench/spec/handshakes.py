"""The TLS 1.2 handshakes that the workload `connection-rate` counts."""

from dataclasses import dataclass

_CURVE_BITS = 256


@dataclass(frozen=True)
class Handshake:
    # The width of the finite-field key exchange, and of the certificate's RSA key. 0 is P-256.
    dh_bits: int
    rsa_bits: int

    @property
    def suite(self) -> str:
        exchange = "DHE" if self.dh_bits else "ECDHE"
        return f"{exchange}-{'RSA' if self.rsa_bits else 'ECDSA'}-AES256-GCM-SHA384"

    @property
    def exchange_bits(self) -> int:
        return self.dh_bits or _CURVE_BITS

    @property
    def signature_bits(self) -> int:
        return self.rsa_bits or _CURVE_BITS

    @property
    def has_short_keys(self) -> bool:
        """Whether OpenSSL's usual security level refuses them."""
        return 0 < self.rsa_bits < 2048

    @property
    def exponentiation_bits(self) -> int:
        """Of the server's widest exponentiation, or 0. RSA works modulo each half of its key."""
        return self.dh_bits or self.rsa_bits // 2

    @property
    def exponentiated_bytes(self) -> int:
        """The server makes its DH share and the secret, and signs modulo each half of its key."""
        return (2 * self.dh_bits + self.rsa_bits) // 8

    @property
    def exponentiations(self) -> int:
        """About how many of the widest it does. Beside DH's two, RSA's cost less than a third."""
        return 3 if self.dh_bits else 2

    @property
    def agent_options(self) -> dict[str, object]:
        short_keys = self.has_short_keys or None
        return {"suite": self.suite, "dh_bits": self.dh_bits, "short_keys": short_keys}


HANDSHAKES = {
    **{f"dhe-rsa-{bits}": Handshake(bits, bits) for bits in (1024, 2048, 4096)},
    "ecdhe-ecdsa-p256": Handshake(0, 0),
    **{f"ecdhe-rsa-{bits}": Handshake(0, bits) for bits in (2048, 4096)},
}
