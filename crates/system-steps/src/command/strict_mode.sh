# Runs the script in the file $0, and exits with the status of the first line or pipeline that fails.
# shellcheck shell=bash

# Status 141 is SIGPIPE: the next program of the pipeline, such as `head`, had read all it needed.
# shellcheck disable=SC2317 # The trap calls it.
cokin_exit_on_failure() {
  local status
  for status; do
    [ "$status" = 0 ] || [ "$status" = 141 ] || exit "$status"
  done
}

# `xpg_echo` makes `echo` expand backslash escapes, as POSIX `sh` does.
shopt -s xpg_echo
set -o errtrace -o pipefail
trap 'cokin_exit_on_failure "${PIPESTATUS[@]}" "$?"' ERR
# shellcheck source=/dev/null
. "$0"
exit 0
