# Installing what a fresh machine lacks. Sourced by the project's scripts.

# Fails where there is no apt, or no right to use it without a password.
install_packages() {
  local as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo -n)
  command -v apt-get >/dev/null || return 1
  echo "Installing $*" >&2
  "${as_root[@]}" apt-get update -qq >/dev/null 2>&1 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need_command COMMAND PACKAGE
need_command() {
  command -v "$1" >/dev/null || install_packages "$2" || {
    echo "'$1' is missing and could not be installed: install $2 and run this again." >&2
    exit 1
  }
}

# conda_prefix NAME PACKAGE...: installs from conda-forge under build/, once, and prints the folder.
conda_prefix() {
  local prefix=$PWD/build/toolchains/$1
  if [[ ! -e $prefix/.complete ]]; then
    command -v micromamba >/dev/null || { echo "Install micromamba to get ${*:2}." >&2; return 1; }
    echo "Installing ${*:2}" >&2
    micromamba create --yes --quiet --root-prefix "$PWD/build/toolchains/cache" --prefix "$prefix" \
      --override-channels --channel conda-forge "${@:2}" >&2 || return 1
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

# rmm_prefixes: installs RMM's wheels under build/, once, and prints a CMAKE_PREFIX_PATH for them.
rmm_prefixes() {
  local prefix=$PWD/build/toolchains/rmm
  [[ -d $prefix ]] || python3 -m pip install --quiet --no-deps --target "$prefix" \
    'librmm-cu13==25.10.*' 'rapids-logger==0.1.*' >&2 || return 1
  echo "$prefix/librmm:$prefix/rapids_logger"
}

# newest_cccl: installs it under build/, once, and prints its CCCL_DIR.
# NVIDIA's own wheel is ahead of conda-forge.
newest_cccl() {
  local prefix=$PWD/build/toolchains/newest-cccl
  [[ -d $prefix ]] || python3 -m pip install --quiet --target "$prefix" nvidia-cuda-cccl >&2
  # The wheel's CMake files look for the headers one folder further down.
  ln -sfn ../include "$prefix/nvidia/cu13/cccl/include"
  echo "$prefix/nvidia/cu13/cccl/lib/cmake/cccl"
}

has_gpu() { nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null && command -v nvcc >/dev/null; }
