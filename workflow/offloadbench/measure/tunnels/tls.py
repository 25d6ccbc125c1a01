"""TLS 1.2 between the two agents."""

from offloadbench.kinds.evidence import Sample
from offloadbench.kinds.workloads.certificates import identity
from offloadbench.measure.tunnels.tunnel import IDENTITY, Tunnel
from offloadbench.spec.tunnels import CBC_HMAC, CHAPOLY, GCM

# AES-256-CBC has SHA-256 only with finite-field or RSA key exchange.
SUITES = {
    CBC_HMAC: "AES256-SHA256",
    GCM: "ECDHE-RSA-AES256-GCM-SHA384",
    CHAPOLY: "ECDHE-RSA-CHACHA20-POLY1305",
}


class Tls(Tunnel):
    carries_pings = False

    def open(self) -> None:
        for end in self.link.ends:
            end.need_suite(SUITES[self.protection])
            end.write(IDENTITY, identity(2048))

    def server_options(self) -> dict[str, object]:
        return super().server_options() | {"suite": SUITES[self.protection], "identity": IDENTITY}

    def client_options(self) -> dict[str, object]:
        return {**self.server_options(), **self.offload.options, "records": 1}

    def check_stream(self, sample: Sample) -> None:
        self._expect(SUITES[self.protection], sample.get("suite"))
