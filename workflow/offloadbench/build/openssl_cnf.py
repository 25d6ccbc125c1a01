"""Writes the openssl.cnf files that other programs run under. Each includes the machine's own."""

from dataclasses import dataclass

_CELL_SECTION = "offloadbench_cell"
# OpenSSL runs `providers.NAME` as it does `providers`, so ours stand beside the machine's own.
_PROVIDER = """\
# Has OpenSSL offload what it can: OPENSSL_CONF=THIS_FILE PROGRAM
openssl_conf = {first_section}
# So that a mistake in this file is an error.
config_diagnostics = 1

[offloadbench_provider]
activate = 1
{settings}
# threshold = 1024
# operations = ciphers digests public-key
# completion = polling
# report = /tmp/offloaded.jsonl

# This must be the section that `openssl_conf` names in the machine's own file.
[{first_section}]
providers.offloadbench = offloadbench_providers
alg_section.offloadbench = offloadbench_algorithms
random.offloadbench = offloadbench_random

[offloadbench_providers]
{default_provider}offloadbench = offloadbench_provider

[offloadbench_default]
activate = 1

[offloadbench_algorithms]
default_properties = {preference}

# Or the random generator's AES would be offloaded too, a block at a time.
[offloadbench_random]
properties = provider!=offloadbench

# The machine's own settings. They come after ours, so they win.
[default]
.include {file}
"""
_PREFERENCE = "?provider=offloadbench"
# A 1024-bit key is below every other security level.
_SHORT_KEYS = """\
ssl_conf = offloadbench_ssl
[offloadbench_ssl]
system_default = offloadbench_tls
[offloadbench_tls]
CipherString = DEFAULT:@SECLEVEL=0
"""


@dataclass(frozen=True)
class MachineSettings:
    """What the agent's `openssl-settings` records. The defaults are most distributions'."""

    file: str = "/etc/ssl/openssl.cnf"
    first_section: str = "openssl_init"
    tls_section: str | None = None
    algorithms_section: str | None = None
    properties: str | None = None
    active_providers: int = 0


def _quoted(value: object) -> str:
    return '"{}"'.format(str(value).replace("\\", "\\\\").replace('"', '\\"'))


def with_provider(machine: MachineSettings, **settings: object) -> str:
    """All of the machine's settings, and our provider with `settings`."""
    text = _PROVIDER.format(
        first_section=machine.first_section,
        settings="\n".join(f"{name} = {_quoted(value)}" for name, value in settings.items()),
        # OpenSSL loads it by itself only until another provider is activated.
        default_provider="" if machine.active_providers else "default = offloadbench_default\n",
        preference=_PREFERENCE,
        file=_quoted(machine.file),
    )
    if machine.properties:
        both = _quoted(f"{machine.properties},{_PREFERENCE}")
        text += f"\n[{machine.algorithms_section}]\ndefault_properties = {both}\n"
    return text


def for_cell(machine: MachineSettings, has_short_keys: bool = False) -> str:
    """The machine's TLS settings, without its providers and engines, which could offload."""
    tls = f"ssl_conf = {machine.tls_section}\n" if machine.tls_section else ""
    return (
        f".include {_quoted(machine.file)}\n[default]\nopenssl_conf = {_CELL_SECTION}\n"
        f"[{_CELL_SECTION}]\n{_SHORT_KEYS if has_short_keys else tls}"
    )


def of_cell(file: str) -> MachineSettings:
    """The settings that `for_cell` wrote to `file`."""
    return MachineSettings(file, _CELL_SECTION)
