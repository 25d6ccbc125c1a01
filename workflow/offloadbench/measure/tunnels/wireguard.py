"""WireGuard: the kernel's, or else wireguard-go."""

import base64

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.evidence import Sample
from offloadbench.measure.tunnels.end import End
from offloadbench.measure.tunnels.tunnel import INTERFACE, TUNNEL_PORT, Vpn


def _text(key: bytes) -> str:
    return base64.b64encode(key).decode()


class WireGuard(Vpn):
    """It has one cipher, and negotiates none."""

    def open(self) -> None:
        for end in self.link.ends:
            end.need(wg="wireguard-tools")
        self._prepare("WireGuard")
        first, second = X25519PrivateKey.generate(), X25519PrivateKey.generate()
        self._start(self.link.peer, second, first)
        self.driver = self._start(self.link.machine, first, second)

    def _start(self, end: End, key: X25519PrivateKey, their_key: X25519PrivateKey) -> str:
        other = self.link.other(end)
        end.on_close(f"ip link del {INTERFACE}")
        is_kernel = end.succeeds(f"ip link add name {INTERFACE} type wireguard")
        if not is_kernel:
            end.need(**{"wireguard-go": "wireguard-go"})
            end.need_tun()
            # It says when it is ready only if it is verbose, and that costs nothing for a packet.
            script = f"LOG_LEVEL=verbose exec wireguard-go -f {INTERFACE}"
            end.start("wireguard-go", script, own_run=True)
            end.await_text("wireguard-go", "UAPI listener started", self.patience)
        end.write(
            "wg.conf",
            f"[Interface]\nPrivateKey = {_text(key.private_bytes_raw())}\n"
            f"ListenPort = {TUNNEL_PORT}\n"
            f"[Peer]\nPublicKey = {_text(their_key.public_key().public_bytes_raw())}\n"
            f"Endpoint = {other.address}:{TUNNEL_PORT}\nAllowedIPs = {self.inner(other)}/32\n",
        )
        _wg(end, f"setconf {INTERFACE} wg.conf")
        end.run(
            f"ip address add {self.inner(end)} peer {self.inner(other)} dev {INTERFACE}\n"
            f"ip link set {INTERFACE} up"
        )
        if not is_kernel:
            end.await_text("wireguard-go", "now Up", self.patience)
        return "kernel WireGuard" if is_kernel else "wireguard-go"

    def close(self) -> Sample:
        if not int(_wg(self.link.machine, f"show {INTERFACE} transfer").split()[1]):
            raise OffloadbenchError("The traffic did not go through WireGuard. Check the routes.")
        return {}


def _wg(end: End, words: str) -> str:
    end.start("wg", f"exec wg {words}", own_run="wireguard-go" in end.running)
    return end.finish("wg")
