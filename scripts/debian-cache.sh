#!/bin/sh
# For other scripts to source: unpacks Debian packages into a cache, with an apt of its own, and installs nothing.
# The script exits with 77 when they cannot be downloaded.

unavailable() {
    echo "${0##*/}: cannot download $cached_name: $1" >&2
    exit 77
}

# The first archive in the machine's apt configuration that serves the machine's own release.
find_mirror() {
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt's own placeholders
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $codename" "Component: main" | head -n 1
}

# Runs an apt program that reads the system's network settings and none of its sources, state or hooks.
private_apt() {
    APT_CONFIG=$work/apt.conf "$@"
}

apt_step() {
    (cd "$work/cache/archives" && private_apt apt-get -q -y "$@") >"$work/log" 2>&1 ||
        unavailable "$(grep -m 1 '^E:' "$work/log")"
}

# use_suites ARCHITECTURE STATUS-FILE SUITE...: the packages in the status file count as present.
use_suites() {
    architecture=$1
    mirror=${SQTT_DEBIAN_MIRROR:-$(find_mirror)}
    [ -n "$mirror" ] || unavailable "apt names no Debian mirror"
    mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/empty"
    cp "$2" "$work/status"
    shift 2
    for suite; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$work/sources.list"
    apt-config dump | grep -E '^Acquire::(https?::|Retries)' >"$work/apt.conf" || true
    cat >>"$work/apt.conf" <<CONF
Dir::Etc::Main "/dev/null";
Dir::Etc::Parts "$work/empty";
Dir::Etc::SourceList "$work/sources.list";
Dir::Etc::SourceParts "$work/empty";
Dir::Etc::Preferences "$work/empty/none";
Dir::Etc::PreferencesParts "$work/empty";
Dir::State "$work";
Dir::State::Lists "$work/lists";
Dir::State::Status "$work/status";
Dir::Cache "$work/cache";
Acquire::Languages "none";
APT::Architecture "$architecture";
APT::Architectures { "$architecture"; };
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Debug::NoLocking "true";
CONF
    apt_step --error-on=any update
}

unpack_downloads() {
    for archive in "$work"/cache/archives/*.deb; do
        dpkg-deb -x "$archive" "$work/root"
        rm "$archive"
    done
}

# cached NAME FUNCTION: prints the folder. If it is missing, FUNCTION first makes it as $work/root.
cached() {
    cached_name=$1
    cache=${XDG_CACHE_HOME:-$HOME/.cache}/sqtt-capture
    root=$cache/$cached_name
    work=$root.partial
    if [ ! -d "$root" ]; then
        command -v apt-get >/dev/null || unavailable "this machine has no apt"
        mkdir -p "$cache" || unavailable "$cache cannot be made"
        exec 9>"$root.lock"
        flock 9
        if [ ! -d "$root" ]; then
            rm -rf "$work"
            trap 'rm -rf "$work"' EXIT
            "$2"
            mv "$work/root" "$root"
        fi
    fi
    echo "$root"
}
