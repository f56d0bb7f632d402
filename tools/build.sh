# Configures and builds build/, inside the environment of toolchain.sh.

: "${root:?must be the top folder of the checkout}"

is_configured() {
  grep --no-messages -- "^${1%%=*}:" "$root/build/CMakeCache.txt" | sed 's/:[A-Z]*=/=/' |
    grep --quiet --line-regexp --fixed-strings -- "$1"
}

# configure [NAME=VALUE...]: CMake keeps these for later runs, so that a plain ./run after
# ./run test has nothing to rebuild.
configure() {
  local setting log stale=false with_cuda=ON options=(-S "$root" -B "$root/build" -G Ninja)
  [[ ${cuda:?} != off ]] || with_cuda=OFF
  local settings=("CMAKE_PREFIX_PATH=${prefix:?}" "DIGITLAB_CUDA=$with_cuda" "$@")
  for setting in "${settings[@]}"; do is_configured "$setting" || stale=true; done
  if [[ $stale == false && -f $root/build/build.ninja ]]; then return; fi

  if ! is_configured "${settings[0]}"; then
    # Newly installed headers can be older than the objects that were built from their forerunners.
    rm -f "$root/build/.ninja_log" "$root/build/.ninja_deps"
    options+=(--fresh)
  fi
  say "configuring build/"
  if ! log=$(cmake "${options[@]}" "${settings[@]/#/-D}" 2>&1); then
    rm -f "$root/build/build.ninja"
    echo "$log" >&2
    die "CMake could not configure the build"
  fi
}

# Turns Ninja's status lines into one line on a terminal, or a line for each tenth in a log, and
# passes on what the compilers say.
show_progress() {
  local line status='^\[([0-9]+)/([0-9]+)\] ' tenth shown=-1 erase=""
  [[ -t 2 ]] && erase=$'\r\e[K'
  while IFS= read -r line; do
    if [[ $line =~ $status(Building|Linking) ]]; then
      tenth=$((10 * BASH_REMATCH[1] / BASH_REMATCH[2]))
      line="digitlab: building, step ${BASH_REMATCH[1]} of ${BASH_REMATCH[2]}"
      if [[ -n $erase ]]; then
        printf %s "$erase$line"
      elif ((tenth > shown)); then
        echo "$line"
      fi
      shown=$tenth
    elif [[ ! $line =~ $status|^ninja:\ (no\ work|Entering)|^--\  ]]; then
      echo "$erase$line"
    fi
  done
  printf %s "$erase"
}

# build TARGET...
build() {
  NINJA_STATUS='[%f/%t] ' ninja -C "$root/build" -j "$(nproc)" "$@" 2>&1 | show_progress >&2 ||
    die "the build failed"
}
