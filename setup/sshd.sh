#!/bin/sh
# Gives the tests an SSH server, where the machine has none: sshd.sh FOLDER
# Installing Debian's package would start a service, and replace the machine's own SSH client.
set -eu
. "$(dirname "$0")/root.sh"
PATH=$1:$PATH:/usr/sbin

if ! command -v sshd >/dev/null; then
    if ! command -v apt-get >/dev/null; then
        echo "Install OpenSSH's server, then run again." >&2
        exit 2
    fi
    echo "Unpacking Debian's sshd into $1."
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    as_root apt-get -qq update
    (cd "$scratch" && apt-get -qq -o APT::Sandbox::User=root download openssh-server)
    dpkg-deb --extract "$scratch"/*.deb "$scratch"
    mv "$scratch/usr/sbin/sshd" "$1/sshd"
fi

if [ "$(id -u)" = 0 ] && ! id sshd >/dev/null 2>&1; then
    echo "Adding the account sshd, without which sshd does not start as root. It cannot log in."
    useradd --system --no-user-group --gid nogroup --home-dir /run/sshd --shell /usr/sbin/nologin sshd
fi
