# What the scripts share. Source it; it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build libtbb-dev libopenblas-pthread-dev zlib1g-dev libcli11-dev
  libtomlplusplus-dev nlohmann-json3-dev libfmt-dev libstb-dev libexif-dev libutf8proc-dev
  libjpeg-dev libpng-dev libwebp-dev libcsv-dev libflatbuffers-dev libprotozero-dev libxxhash-dev
  libmd-dev libcurl4-openssl-dev)

# Installs those of the named Debian packages that are missing, and says which.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not a Debian system, so nothing is installed. It needs its own versions of: $*" >&2
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That needs root, and there is no sudo." >&2; exit 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# One compiler per core, as long as each can have 700 MB: a Raspberry Pi 3B gets one.
jobs=$(awk -v cores="$(nproc)" '/MemAvailable/ { n = int($2 / 700000); print n < 1 ? 1 : n < cores ? n : cores }' /proc/meminfo)

# build PRESET FOLDER [TARGET...]
build() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build "$2" --parallel "$jobs" --target "${3:-all}" "${@:4}"
}
