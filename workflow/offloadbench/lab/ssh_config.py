"""What the user's OpenSSH would do for an address.

Paramiko's own readers miss `Include`, wildcards in known_hosts and `@revoked`, so OpenSSH is asked.
"""

import os
import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path

from offloadbench.build.cache import require
from offloadbench.errors import BadInput
from offloadbench.spec.lab import ADDRESS


@dataclass(frozen=True)
class Route:
    host: str
    port: int
    user: str
    keys: list[Path]
    known_hosts: list[Path]
    # The name under which known_hosts lists it.
    known_as: str
    connect_seconds: int | None
    jumps: list[str]
    proxy_command: str | None


def known_name(host: str, port: int) -> str:
    return host if port == 22 else f"[{host}]:{port}"


def resolve(address: str) -> Route:
    parts = ADDRESS.fullmatch(address)
    if parts is None:
        raise BadInput(f"~/.ssh/config: the jump host {address!r} is not user@host:port. Mend it.")
    alias = parts["host"] or parts["ipv6"]
    config = Path("~/.ssh/config").expanduser()
    command = [require("ssh", "openssh-client"), "-G", "-T"]
    for flag, value in (("-l", parts["user"]), ("-p", parts["port"])):
        command += [flag, value] if value else []
    # OpenSSH does not follow $HOME, and with -F it leaves out the system's configuration.
    if config.exists() and Path.home() != Path(pwd.getpwuid(os.getuid()).pw_dir):
        command += ["-F", str(config)]
    done = subprocess.run([*command, alias], capture_output=True, errors="replace")
    if done.returncode:
        raise BadInput(f"{done.stderr.strip()}\nCorrect the SSH configuration.")

    lines = [line.partition(" ")[::2] for line in done.stdout.splitlines()]
    settings = dict(lines)
    host, port, user = settings["hostname"], int(settings["port"]), settings["user"]

    def expand(text: str) -> str:
        tokens = {"h": host, "p": port, "r": user, "n": alias, "d": Path.home()}
        for token, value in tokens.items():
            text = text.replace(f"%{token}", str(value))
        return text

    known_hosts = f"{settings['userknownhostsfile']} {settings['globalknownhostsfile']}".split()
    keys = [Path(expand(value)).expanduser() for name, value in lines if name == "identityfile"]
    timeout, jumps = settings["connecttimeout"], settings.get("proxyjump")
    return Route(
        host=host,
        port=port,
        user=user,
        keys=[key for key in keys if key.is_file()],
        known_hosts=[Path("~/.ssh/known_hosts").expanduser(), *map(Path, known_hosts)],
        known_as=settings.get("hostkeyalias", known_name(host, port)),
        connect_seconds=int(timeout) if timeout.isdigit() else None,
        jumps=jumps.split(",") if jumps else [],
        proxy_command=expand(settings["proxycommand"]) if "proxycommand" in settings else None,
    )


def trusted_keys(route: Route) -> list[str]:
    """The host's keys, each as `TYPE BASE64`."""
    keygen = require("ssh-keygen", "openssh-client")
    trusted, revoked = [], []
    for file in route.known_hosts:
        command = [keygen, "-F", route.known_as, "-f", str(file)]
        found = subprocess.run(command, capture_output=True, errors="replace").stdout
        for first, *rest in (line.split() for line in found.splitlines() if line.strip()):
            if first == "@revoked":
                revoked.append(" ".join(rest[1:3]))
            elif first[0] not in "#@":
                trusted.append(" ".join(rest[:2]))
    return [key for key in trusted if key not in revoked]
