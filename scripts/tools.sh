# shellcheck shell=bash

# need_tools NAME PACKAGE...: puts these conda-forge packages on the PATH, installing them under .tools the first time.
need_tools() {
  local prefix="$PWD/.tools/$1" installer
  shift
  if [ ! -e "$prefix/.complete" ]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) || {
      echo "error: needs $* from conda-forge, and found no micromamba, mamba or conda" >&2
      return 1
    }
    # An install that was cut short would make the next one fail.
    rm -rf "$prefix"
    "$installer" create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
    touch "$prefix/.complete"
  fi
  # Last, so that a Python or Node.js that came along does not hide the machine's own.
  PATH="$PATH:$prefix/bin"
}
