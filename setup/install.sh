#!/bin/sh
# Installs Debian packages, unless that would replace what this machine has chosen to keep:
# install.sh PACKAGE...
set -eu
export LC_ALL=C DEBIAN_FRONTEND=noninteractive
. "$(dirname "$0")/root.sh"
# A machine's OpenSSL is what we measure, and may have been restricted on purpose.
KEPT='libssl3 libssl3t64 openssl libc6'

# Small images drop manuals and translations, which changes no program.
changed_files() {
    as_root dpkg --verify "$1" | grep -v '^missing  *\(. \)\?/usr/share/' | sed 's|^[^/]*||'
}

as_root apt-get -qq update
plan=$(apt-get --simulate install --no-install-recommends "$@")
# apt gives the installed version in brackets, and only of a package that it replaces.
upgrades=$(echo "$plan" | sed -n 's/^Inst \([^ ]*\) \[.*/\1/p')

refusals=$(
    echo "$plan" | sed -n 's/^Remv \([^ ]*\).*/  remove \1/p'
    for package in $upgrades; do
        case " $KEPT " in
        *" ${package%:*} "*) echo "  replace $package" ;;
        *) changed_files "$package" | sed -n "1s|.*|  replace $package, whose & was changed here|p" ;;
        esac
    done
)
if [ -n "$refusals" ]; then
    cat >&2 <<TEXT
Nothing was installed. To install $*, apt would have to:
$refusals
Set-up never does that. If you want it, run \`apt-get install $*\` yourself, and then try again.
TEXT
    exit 2
fi

echo "Installing with apt-get: $*"
[ -z "$upgrades" ] || echo "For that, apt must upgrade:" $upgrades
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends --no-remove "$@"
