# What the scripts share. Source it; it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build libtbb-dev libopenblas-pthread-dev zlib1g-dev libcli11-dev
  libtomlplusplus-dev nlohmann-json3-dev libfmt-dev libstb-dev libexif-dev libutf8proc-dev
  libjpeg-dev libpng-dev libwebp-dev libcsv-dev libflatbuffers-dev libprotozero-dev libxxhash-dev
  libmd-dev libcurl4-openssl-dev libsndfile1-dev libsoxr-dev)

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

# unpack_packages ARCHITECTURE ROOT PACKAGE...
# Unpacks another architecture's packages into ROOT, with package lists of their own in ROOT/apt: the system's are
# not touched. Afterwards `foreign_apt` is the apt-get that uses those lists.
unpack_packages() {
  local arch=$1 root=$2 apt=$2/apt parts=/etc/apt/sources.list.d file package
  mkdir -p "$apt"/{lists/partial,sources,debs}
  touch "$apt/status"
  # The system's own Debian sources, with their source packages. Cloud images name a list of mirrors instead, as in
  # mirror+file:///etc/apt/mirrors/debian.list.
  for file in /etc/apt/sources.list "$parts"/*.{list,sources}; do
    grep -qsE '/(debian|ubuntu)/?( |$)|mirror\+file:' "$file" || continue
    sed -E 's/^Types:.*/Types: deb deb-src/; s/^deb (.*)/&\ndeb-src \1/' "$file" >"$apt/sources/${file##*/}"
  done
  foreign_apt=(apt-get -qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o "Dir::State::Lists=$apt/lists"
    -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt" -o Dir::Etc::SourceList=/dev/null
    -o "Dir::Etc::SourceParts=$apt/sources" -o APT::Sandbox::User=root)
  "${foreign_apt[@]}" update
  (cd "$apt/debs" && "${foreign_apt[@]}" download "${@:3}")
  for package in "$apt"/debs/*.deb; do dpkg -x "$package" "$root"; done
}

# One compiler per core, as long as each can have 700 MB: a Raspberry Pi 3B gets one.
jobs=$(awk -v cores="$(nproc)" '/MemAvailable/ { n = int($2 / 700000); print n < 1 ? 1 : n < cores ? n : cores }' /proc/meminfo)

# build PRESET FOLDER [TARGET...]
build() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build "$2" --parallel "$jobs" --target "${3:-all}" "${@:4}"
}
