# Installing what a fresh machine lacks. Sourced by the project's scripts.

# Fails where there is no apt, or no right to use it without a password.
install_packages() {
  local as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo -n)
  command -v apt-get >/dev/null || return 1
  echo "Installing $*" >&2
  "${as_root[@]}" apt-get update -qq >/dev/null 2>&1 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# need_command COMMAND PACKAGE
need_command() {
  command -v "$1" >/dev/null || install_packages "$2" || {
    echo "'$1' is missing and could not be installed: install $2 and run this again." >&2
    exit 1
  }
}
