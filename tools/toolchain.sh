# The compilers and libraries of environment.yml, in a conda environment of this checkout's own.

: "${root:?must be the top folder of the checkout}"
state=$root/.toolchain

say() { printf 'digitlab: %s\n' "$1" >&2; }

die() {
  say "$1"
  exit "${2-1}"
}

# One group's lines of environment.yml.
packages_of() {
  sed -n -e "s/cuda-version=13.0/cuda-version=${cuda_versions[$cuda]}/" \
    -e "/# group: $1\$/,/^\$/s/^  - //p" "$root/environment.yml"
}

declare -A cuda_versions=([13]=13.0 [12]=12.9 [off]="")
declare -A megabytes=([build]=260 [cuda]=600 [test]=80 [lint]=250)

cuda_for_driver() {
  local driver
  driver=$(PATH=$PATH:/usr/lib/wsl/lib nvidia-smi --query-gpu=driver_version \
    --format=csv,noheader 2>/dev/null) || true
  if [[ $driver =~ ^([0-9]+)\. ]] && ((BASH_REMATCH[1] < 580)); then echo 12; else echo 13; fi
}

# Sets `cuda`. The choice is remembered, so that a later run without the variable downloads nothing.
choose_cuda() {
  cuda=${DIGITLAB_CUDA-}
  cuda=${cuda,,}
  if [[ -z $cuda && -s $state/cuda ]]; then cuda=$(<"$state/cuda"); fi
  case $cuda in
    13 | 12 | off) ;;
    auto | "") cuda=$(cuda_for_driver) ;;
    *) die "DIGITLAB_CUDA must be 13, 12, off or auto, not '$DIGITLAB_CUDA'" 2 ;;
  esac
  echo "$cuda" >"$state/cuda"
}

# Sets `prefix`. Conda's compiler and pkg-config break under a path that would need quoting.
choose_prefix() {
  local plain='^[A-Za-z0-9/._+-]+$' folder=$state
  if [[ ! $folder =~ $plain ]]; then
    folder=${XDG_CACHE_HOME:-$HOME/.cache}/digitlab/$(sha256sum <<<"$root" | cut -c 1-12)
  fi
  [[ $folder =~ $plain ]] ||
    die "the compilers cannot live in $folder: set XDG_CACHE_HOME to a path of plain characters"
  prefix=$folder/cuda-$cuda
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --location --silent --show-error --connect-timeout 20 --speed-time 30 \
      --output "$2" "$1"
  else
    wget --no-verbose --timeout=30 --tries=1 --output-document="$2" "$1"
  fi
}

fetch_micromamba() {
  local releases=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0
  local url=${DIGITLAB_MIRROR:+${DIGITLAB_MIRROR%/}/micromamba} draft=$state/download problem=""
  url=${url:-$releases}/micromamba-linux-64
  say "found no micromamba, mamba or conda; fetching $url"
  if ! download "$url" "$draft" || ! download "$url.sha256" "$draft.sha256"; then
    problem="could not be fetched"
  elif [[ $(sha256sum <"$draft" | head -c 64) != "$(head -c 64 "$draft.sha256")" ]]; then
    problem="does not match its checksum"
  else
    chmod +x "$draft"
    mv "$draft" "$state/micromamba"
  fi
  rm -f "$draft" "$draft.sha256"
  [[ -z $problem ]] || die "$url $problem; try again, or put micromamba, mamba or conda on PATH"
}

# Sets `installer`.
find_installer() {
  for installer in micromamba mamba conda; do
    if type -P "$installer" >/dev/null; then return; fi
  done
  installer=$state/micromamba
  [[ -x $installer ]] || fetch_micromamba
  export MAMBA_ROOT_PREFIX=$state/mamba
}

# What an installed group's record holds. An environment that has moved no longer works.
record_of() { echo "$prefix" && packages_of "$1"; }

is_installed() {
  [[ -f $prefix/digitlab-$1.txt && $(<"$prefix/digitlab-$1.txt") == "$(record_of "$1")" ]]
}

# install_groups create|install GROUP...
install_groups() {
  local action=$1 group size=0 packages=() options=(--yes --override-channels --channel conda-forge)
  shift
  for group; do
    mapfile -t -O "${#packages[@]}" packages < <(packages_of "$group")
    ((size += megabytes[$group]))
  done
  say "installing packages ($*) from conda-forge into $prefix: about $size MB to download, once"
  if [[ " $* " == *" cuda "* ]]; then
    say "DIGITLAB_CUDA=off leaves out CUDA ${cuda_versions[$cuda]}, and ${megabytes[cuda]} MB"
  fi
  find_installer
  [[ -t 2 ]] || options+=(--quiet)
  "$installer" "$action" "${options[@]}" --prefix "$prefix" "${packages[@]}" </dev/null >&2 ||
    die "the packages could not be installed; run this again to retry"
  for group; do record_of "$group" >"$prefix/digitlab-$group.txt"; done
}

# Installs what is missing of the groups that every build needs, and of those given.
install_missing() {
  local base=(build) missing=() group
  [[ $cuda == off ]] || base+=(cuda)
  for group in "${base[@]}"; do
    if ! is_installed "$group"; then
      rm -rf "$prefix" "$root/build/CMakeCache.txt"
      install_groups create "${base[@]}" "$@"
    fi
  done
  for group; do is_installed "$group" || missing+=("$group"); done
  if ((${#missing[@]} > 0)); then install_groups install "${missing[@]}"; fi
}

# enter_toolchain [GROUP...]: makes this shell use the environment and no other. It also takes the
# checkout's lock, until the shell ends or calls unlock.
enter_toolchain() {
  mkdir -p "$state"
  exec {lock}>"$state/lock"
  flock --nonblock "$lock" || { say "waiting for another ./run's build" && flock "$lock"; }
  choose_cuda
  choose_prefix
  install_missing "$@"
  unset CFLAGS CXXFLAGS CPPFLAGS CUDAFLAGS LDFLAGS NVCC_PREPEND_FLAGS CPATH LIBRARY_PATH \
    CUDA_HOME CUDA_PATH CUDAToolkit_ROOT CMAKE_PREFIX_PATH PKG_CONFIG_PATH PYTHONHOME PYTHONPATH
  export PATH=$prefix/bin:$PATH PYTHONNOUSERSITE=1
  export CC=$prefix/bin/x86_64-conda-linux-gnu-cc CXX=$prefix/bin/x86_64-conda-linux-gnu-c++
  export CUDACXX=$prefix/bin/nvcc CUDAHOSTCXX=$CXX
}

unlock() { exec {lock}>&-; }
