# shellcheck shell=bash
# What the scripts share. Source it; it stops the caller at the first failure.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Outside the checkout, so that a fresh clone starts warm.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/subagentd-dev
export root tools

fail() {
  echo "$*" >&2
  exit 1
}

# need_packages PACKAGE...: installs those of these Debian packages that are missing.
need_packages() {
  command -v dpkg-query >/dev/null || {
    echo "This is not a Debian system, so install the equivalents of these yourself: $*" >&2
    return 0
  }
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "There is no sudo here. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

need_build_packages() {
  need_packages g++ make cmake ninja-build pkg-config ccache \
    libasio-dev libcli11-dev libcurl4-openssl-dev libedit-dev libexpected-dev libfmt-dev libgit2-dev libspdlog-dev \
    libsqlite3-dev libre2-dev libxml2-dev libyaml-cpp-dev nlohmann-json3-dev \
    bubblewrap ca-certificates git ripgrep shfmt
}

# need_conda NAME SPEC...: makes the conda-forge environment $tools/NAME, unless it holds these specs already.
need_conda() {
  local prefix=$tools/$1
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || fail "This needs micromamba on PATH, to install from conda-forge: $*"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/.specs"
}

# need_pip NAME PIN...: makes the Python environment $tools/NAME, which also sees Debian's packages.
need_pip() {
  local venv=$tools/$1
  shift
  [[ $(cat "$venv/.pins" 2>/dev/null) != "$*" ]] || return 0
  need_packages python3-venv
  /usr/bin/python3 -m venv --clear --system-site-packages "$venv"
  "$venv/bin/pip" install --quiet "$@" >&2
  echo "$*" >"$venv/.pins"
}

# need_node: puts Node 20 or later on PATH.
need_node() {
  node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null && return
  need_conda node nodejs=22
  PATH=$tools/node/bin:$PATH
}

# need_npm FOLDER: installs what the folder's package.json names.
need_npm() {
  need_node
  cmp --silent "$1/package.json" "$1/node_modules/.installed" && return
  npm install --prefix "$1" --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel error >&2
  cp "$1/package.json" "$1/node_modules/.installed"
}

# offline COMMAND...: runs it in a network namespace that has only loopback.
offline() {
  need_packages iproute2
  local flags=(--net)
  ((EUID == 0)) || flags+=(--map-root-user)
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare "${flags[@]}" bash -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' - "$@"
}
