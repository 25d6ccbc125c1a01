"""Asks a machine what it is, with nothing but its shell."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from offloadbench import paths
from offloadbench.errors import BadInput
from offloadbench.lab.agent import Skipped
from offloadbench.lab.governor import FASTEST, GOVERNORS
from offloadbench.lab.locks import BOOT_ID, controller, host_id
from offloadbench.lab.root import root_shell
from offloadbench.lab.shell import Shell
from offloadbench.spec.lab import LOCAL, Machine
from offloadbench.spec.target import ARCHITECTURES

# Two agents, our module and a bitstream.
HOME_KIB = 30_000
# Each line is marked, because a login script may print too.
_SCRIPT = f"""
exec 2>/dev/null
export LC_ALL=C
say() {{
    name=$1; shift
    {{ "$@"; echo; }} | while read -r line; do printf '\\n@%s %s\\n' "$name" "$line"; done
}}
folder() {{
    [ -d "$2" ] && [ -w "$2" ] && say "df$1" df -Pk "$2"
}}
say boot cat {BOOT_ID}
say node uname -n
say architecture uname -m
say kernel uname -srv
say cpuinfo cat /proc/cpuinfo
say memory cat /proc/meminfo
say governor cat {GOVERNORS}
for file in {GOVERNORS}; do
    [ -w "$file" ] && say writable echo yes
    say governors cat "${{file%/*}}/scaling_available_governors"
done
say libraries ls -lLn /lib*/libcrypto.so* /usr/lib*/libcrypto.so* /usr/lib/*/libcrypto.so*
mkdir -p "$cache"
# Where the root file system is read-only or full, the agent lives in memory.
has_room() {{ [ -w "$1" ] && set -- $(df -Pk "$1") && while [ $# -gt 1 ]; do
    case $2 in *%) [ "$1" -ge {HOME_KIB} ]; return ;; esac; shift; done; }}
for home in "$cache" /dev/shm/offloadbench-"$USER" /tmp/offloadbench-"$USER" "$cache"; do
    mkdir -m 700 "$home"
    [ "$home" = "$cache" ] || [ -O "$home" ] && has_room "$home" && break
done
say home echo "$home"
say cache echo "$cache"
"""


@dataclass(frozen=True)
class Folder:
    path: str
    free_bytes: int
    # Folders on one file system share its free space.
    mount: str


@dataclass(frozen=True)
class Probe:
    host: str
    # What a timing depends on: the CPU, kernel and governor.
    environment: dict[str, str | int | None]
    # Changes when a dynamically linked agent would meet another OpenSSL.
    libraries: str
    # Where the agent is kept.
    home: str
    folders: dict[str, Folder]
    sets_governor: bool = False
    # In bytes. None where the kernel does not say.
    free_memory: int | None = None


def probe(machine: Machine, shell: Shell, folders: Iterable[str]) -> Probe:
    """`folders` are values of a study's `folder` axis."""
    remote_home = '"${XDG_CACHE_HOME:-$HOME/.cache}"/offloadbench/deployed'
    home = (
        remote_home
        if machine.access.target != LOCAL
        else shlex.quote(str(paths.cache() / "deployed"))
    )
    named = {"disk": machine.access.disk, "tmpfs": machine.access.tmpfs}
    places = {"home": None} | {folder: named.get(folder, folder) for folder in folders}
    defaults = {"home": '"$home"', "disk": '"$cache"'}
    script = f"cache={home}\n{_SCRIPT}" + "".join(
        f"folder {number} {shlex.quote(path) if path else defaults[name]}\n"
        for number, (name, path) in enumerate(places.items())
    )
    said: dict[str, list[str]] = defaultdict(list)
    reply = shell.run(script, seconds=60)
    for line in reply.output.splitlines():
        name, _, text = line.partition(" ")
        if name.startswith("@") and text:
            said[name[1:]].append(text)
    if not (said["home"] and said["architecture"] and said["kernel"]):
        raise BadInput(
            f"{machine.where}: the account does not run a POSIX shell. It said "
            f"{reply.output.strip()[-200:]!r}. Use an account that can run `sh`."
        )
    _check_architecture(machine, said["architecture"][0])
    if machine.access.sudo:
        try:
            root_shell(shell, machine).run("true", seconds=60)
        except Skipped as refusal:
            raise BadInput(f"{machine.where}: {refusal}") from None
    may_set = bool(said["writable"]) or machine.access.sudo
    sets_governor = may_set and any(FASTEST in line.split() for line in said["governors"])
    if sets_governor:
        said["governor"] = [FASTEST]
    return Probe(
        sets_governor=sets_governor,
        free_memory=_free_memory(said["memory"]),
        host=host_id((said["boot"] or said["node"])[0]),
        environment=_environment(said),
        libraries="\n".join(said["libraries"]),
        home=said["home"][0],
        folders={
            name: _folder(
                machine, path or said["home" if name == "home" else "cache"][0], said[f"df{number}"]
            )
            for number, (name, path) in enumerate(places.items())
        },
    )


def expected_of_virtual(folders: Iterable[str]) -> Probe:
    """Stands for a probe until the board is booted, which a plan should not have to do."""
    disk, tmpfs = Folder("/root", 1_500_000_000, "/"), Folder("/dev/shm", 200_000_000, "/dev/shm")
    places = {name: tmpfs if name == "tmpfs" else disk for name in ("home", *folders)}
    return Probe(controller(), {}, "", disk.path, places, free_memory=400_000_000)


def _check_architecture(machine: Machine, found: str) -> None:
    wanted = machine.target.architecture
    if wanted and found not in ARCHITECTURES[wanted].kernels:
        raise BadInput(
            f"{machine.where}: the machine is {found}, and target {machine.target_name} is "
            f"{wanted}. Correct `target` or `ssh`."
        )


def _free_memory(meminfo: list[str]) -> int | None:
    """Kernels before 3.14 do not say what is available."""
    kib = {words[0]: words[1] for words in map(str.split, meminfo) if len(words) > 1}
    free = kib.get("MemAvailable:") or kib.get("MemTotal:", "")
    return 1024 * int(free) if free.isdecimal() else None


def _environment(said: dict[str, list[str]]) -> dict[str, str | int | None]:
    lines = (line.partition(":") for line in said["cpuinfo"])
    fields = [(name.strip(), value.strip()) for name, _, value in lines]
    cpu = dict(reversed(fields))
    part = cpu.get("CPU part") and f"part {cpu['CPU part']}"
    return {
        # Tells one board from the next without publishing its name.
        "node": host_id("".join(said["node"])),
        "architecture": said["architecture"][0],
        "cpu": ", ".join(filter(None, [cpu.get("model name"), cpu.get("Hardware"), part])) or None,
        "cpus": sum(name == "processor" for name, _ in fields) or None,
        "kernel": said["kernel"][0],
        "governor": ", ".join(sorted(set(said["governor"]))) or None,
    }


def _folder(machine: Machine, path: str, df_lines: list[str]) -> Folder:
    words = df_lines[-1].split() if df_lines else []
    # A device's name may hold spaces, so the columns are found from the percentage.
    for column, word in enumerate(words):
        if column and (word.endswith("%") or word == "-") and words[column - 1].isdigit():
            return Folder(path, int(words[column - 1]) * 1024, " ".join(words[column + 1 :]))
    raise BadInput(
        f"{machine.where}: {path} is not a folder that this account can write to. "
        "Create it, or choose another with `disk` or `tmpfs` in the lab file."
    )
