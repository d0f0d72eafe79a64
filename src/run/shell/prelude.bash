# Runs before a criterion's own text, on bash 3.2 or later. Descriptor 98 is a socket to specrun: each report is one
# line, and an empty line in reply means "go on".
# bash 3.2 would keep the one that an outer specrun left open.
exec 98<&- 98<&0 </dev/null
__specrun_status=0 __specrun_last= __specrun_stages=(0) __specrun_cut= __specrun_open= __specrun_exports= __specrun_told=
__specrun_note() {
  [[ -z $__specrun_exports ]] || { builtin printf '%s\0' "$PWD"; builtin export -p; builtin printf '\0'; } >>"$__specrun_exports"
}
__specrun_ask() {
  __specrun_note
  builtin echo "$@" >&98
  IFS= builtin read -r -u 98 __specrun_reply && [[ -z $__specrun_reply ]]
}
# After a bad expansion bash drops the rest of the line, its report too, and goes on even under -e.
__specrun_begin() {
  [[ -z $__specrun_open ]] || { builtin echo abandoned >&98; builtin exit 1; }
  __specrun_open=1
  builtin echo begin >&98
  return "$__specrun_status"
}
# It runs after every statement, and bash copies a function's whole body for each call. So what is rare stands apart.
__specrun_end() {
  __specrun_status=$1 __specrun_last=$2 __specrun_open=
  shift 2
  __specrun_stages=("$@")
  [[ -z $__specrun_cut$__specrun_exports ]] || __specrun_tidy
  builtin echo end "$-" "$__specrun_status" "$@" >&98
  builtin read -ru98 __specrun_reply && [[ -z $__specrun_reply ]] || builtin exit "$__specrun_status"
}
__specrun_tidy() {
  [[ -z $__specrun_cut ]] || builtin set -o pipefail
  __specrun_cut=
  __specrun_note
}
__specrun_loosen() {
  if [[ -o pipefail ]]; then __specrun_cut=1; builtin set +o pipefail; fi
}
__specrun_return() { return "$1"; }
__specrun_not() {
  __specrun_ask not "$-" "$@" || builtin exit 1
  shift $(($# - 1))
  return $(($1 == 0))
}
# Under -e the shell is about to end: report now, before an EXIT trap can print or change the status.
__specrun_err() {
  if [[ $BASH_SUBSHELL == 0 && $- == *e* ]]; then
    __specrun_ask fatal "$-" "$@" || :
  else
    __specrun_aside "$@"
  fi
}
__specrun_aside() {
  case "$@" in *12[67]*) builtin echo aside "$-" "$@" >&98 ;; esac
}
__specrun_pass() {
  __specrun_aside "$1"
  return "$1"
}
# A command at a watched place has ended. Only its first failure is told, or a loop could flood the socket.
__specrun_lost() {
  case $2:$__specrun_told in 0:* | *" $1:$2 "*) ;; *) __specrun_told+=" $1:$2 "; builtin echo lost "$1" "$2" >&98 ;; esac
  return "$2"
}
__specrun_watch() { { __specrun_lost "$__specrun_place" "$?" || :; } 2>&-; }
__specrun_left() { { __specrun_aside "$?" "${PIPESTATUS[@]}"; } 2>&-; }
__specrun_both() { { set -- "$?" "${PIPESTATUS[@]}"; __specrun_aside "$@"; __specrun_lost "$__specrun_place" "$1" || :; } 2>&-; }
[[ -o posix ]] || exit() {
  {
    local before=$?
    [[ $BASH_SUBSHELL != 0 ]] || __specrun_ask exit "$-" "${1-$before}" "$before" || :
  } 2>&-
  builtin exit "${1-$before}"
}
command_not_found_handle() {
  { builtin echo missing "${1//[$' \n']/_}" "${FUNCNAME[@]:1}" >&98; } 2>&-
  builtin printf 'bash: %s: command not found\n' "$1" >&2
  return 127
}
specrun_restart() { { __specrun_ask restart "${1-}" || builtin exit 1; } 2>&-; }
__specrun_arm() {
  builtin trap '{ __specrun_err "$?" "${PIPESTATUS[@]}"; } 2>&-' ERR
  builtin set -E "$@"
}
builtin shopt -s inherit_errexit 2>&-
