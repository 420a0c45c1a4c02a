#!/bin/sh
# Installs Agentic Desktop Layer for this user, on Linux or macOS. It starts and enables nothing.
#
#   sh install.sh [--version VERSION] [--extras browser,calendar,certify,documents,mail,ocr,scripts]
#
# A release's manifest is signed with the key below. It has the hash of each of the release's files, and those
# have the hash of each dependency. The program goes to ~/.local/lib/agentic-desktop-layer, and a link to
# ~/.local/bin. All the work is in `main`, so a script that was cut off does nothing.

# Filled in by packaging/sign_release.py.
ADDRESS=''
KEY=''
RELEASED_WITH=''

NAME=agentic-desktop-layer
NAMESPACE=agentic-desktop-layer-release@w3bs.org

fail() {
    printf 'install.sh: %s\n' "$*" >&2
    exit 1
}

is_older() {
    [ "$1" != "$2" ] && [ "$(printf '%s\n' "$1" "$2" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$1" ]
}

download() {
    curl --fail --silent --show-error --location --proto-redir =https --connect-timeout 30 --speed-time 60 \
        --max-filesize 100000000 --output "$work/$2" "$ADDRESS/$1/$2" || fail "$ADDRESS/$1/$2 did not download."
}

read_options() {
    wanted=latest
    extras=$(cat "$prefix/extras" 2>/dev/null || true)
    while [ $# -gt 0 ]; do
        case ${2+$1} in
            --version) wanted=$2 ;;
            --extras) extras=$2 ;;
            *) fail "The options are --version VERSION and --extras NAME,NAME." ;;
        esac
        shift 2
    done
    case $wanted in latest) ;; '' | *[!0-9.]*) fail "A version looks like 1.2.3." ;; esac
    case $extras in *[!a-z,]*) fail "Extras look like mail,calendar." ;; esac
}

check_machine() {
    for tool in curl ssh-keygen; do
        command -v $tool >/dev/null || fail "It needs $tool."
    done
    for other in "$link" "$(command -v w3bs-desktop || true)"; do
        if [ -e "$other" ] || [ -L "$other" ]; then
            [ "$(readlink "$other")" = "$prefix/bin/w3bs-desktop" ] ||
                fail "$other is another program, or was installed in another way. Remove or rename it first."
        fi
    done
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    fail "It needs Python 3.11 or later, with its venv module (python3-venv on Debian and Ubuntu)."
}

verify_manifest() {
    download "$wanted" manifest
    download "$wanted" manifest.sig
    echo "$NAME $KEY" >"$work/signers"
    ssh-keygen -Y verify -f "$work/signers" -I $NAME -n $NAMESPACE -s "$work/manifest.sig" <"$work/manifest" \
        >/dev/null || fail "The manifest does not have the publisher's signature."
    version=$(sed -n "1s/^$NAME //p" "$work/manifest")
    if [ "$wanted" != latest ]; then
        [ "$version" = "$wanted" ] || fail "The server gave $version in place of $wanted."
    elif is_older "$version" "$RELEASED_WITH" || is_older "$version" "${installed:-0}"; then
        fail "The server gave $version as the latest release, but there is a later one."
    fi
}

verify_files() {
    sed -e 1d -e '/\.exe$/d' "$work/manifest" >"$work/hashes"  # Not the installer for Windows.
    while read -r hash file; do
        download "$version" "$file"
        [ "$({ sha256sum || shasum -a 256; } <"$work/$file" 2>/dev/null)" = "$hash  -" ] ||
            fail "$file does not have the hash that the publisher signed."
    done <"$work/hashes"
}

# A virtual environment cannot be moved, so the new one is made in place while the old one stands aside.
install_files() {
    set -- --requirement requirements.txt
    for extra in $(echo "$extras" | tr , ' '); do
        [ -f "$work/requirements-$extra.txt" ] || fail "$version has no extra named $extra."
        set -- "$@" --requirement "requirements-$extra.txt"
    done
    "$prefix/bin/w3bs-desktop" quit >/dev/null 2>&1 || true
    [ ! -d "$prefix" ] || mv "$prefix" "$prefix.old"
    "$python" -I -m venv "$prefix"
    (cd "$work" && "$prefix/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-input \
        --require-hashes --no-deps --only-binary :all: --find-links . "$@") || fail "pip did not install $version."
    cp "$work/install.sh" "$prefix/"
    echo "$extras" >"$prefix/extras"
    echo script >"$prefix/installed-by"
    mkdir -p "${link%/*}"
    ln -sf "$prefix/bin/w3bs-desktop" "$link"
    echo "$version" >"$prefix/version"
}

# `version` is written last. Without it the folder is unfinished, and the old one comes back.
settle() {
    [ -f "$prefix/version" ] || rm -rf "$prefix"
    [ -d "$prefix" ] || [ ! -d "$prefix.old" ] || mv "$prefix.old" "$prefix"
    rm -rf "$prefix.old"
}

main() {
    set -eu
    [ -n "$KEY" ] || fail "No release is published yet, so this script has no key to check one with. See docs/install.md."
    prefix=${HOME%/}/.local/lib/$NAME
    link=${HOME%/}/.local/bin/w3bs-desktop
    work=$prefix.download
    read_options "$@"
    check_machine
    mkdir -p "${prefix%/*}"
    mkdir -m 700 "$work" || fail "Another installation is under way. If it is not, remove $work."
    trap 'settle; rm -rf "$work"' EXIT
    trap 'exit 130' HUP INT TERM
    settle
    installed=$(cat "$prefix/version" 2>/dev/null || true)
    if [ -f "$prefix/pinned" ]; then
        echo "$NAME stays at $installed, since it is pinned. To release it: w3bs-desktop update --unpin"
        return
    fi
    verify_manifest
    if [ "$version" = "$installed" ] && [ "$extras" = "$(cat "$prefix/extras")" ] &&
        "$link" --version >/dev/null 2>&1; then
        echo "$NAME $version is installed already."
        return
    fi
    verify_files
    install_files
    echo "Installed $NAME $version. Nothing is running or enabled. Next: w3bs-desktop quickstart"
    command -v w3bs-desktop >/dev/null || echo "First add ${link%/*} to your PATH."
}

{ main "$@"; }
