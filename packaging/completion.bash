#!/bin/bash
# Completes sqtt's commands, options and choices from its own help. Anything else is a file name.

# The first column of the indented lines that do not describe an option.
_sqtt_listed() {
    "$@" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z0-9]*\) .*/\1/p'
}

# The words of "a, b or c" at the end of an option's line of help.
_sqtt_choices() {
    "$1" "$2" --help 2>/dev/null | grep -e "^  $3 " | sed 's/ (default.*//' |
        sed -En 's/.*(  |: )(([a-z0-9]+, )*[a-z0-9]+) or ([a-z0-9]+)$/\2 \4/p' | tr -d ,
}

_sqtt() {
    local sqtt=${1/#\~/$HOME} typed=$2 command=${COMP_WORDS[1]} option=$3 words i
    COMPREPLY=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$typed")
            return
        fi
    done
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words="$(_sqtt_listed "$sqtt") --help --version"
    elif [[ $typed == -* ]]; then
        words="$("$sqtt" "$command" --help 2>/dev/null | grep -oe '--[a-z][a-z-]*' | sort -u) --help"
    elif [[ $option == --* ]]; then
        words=$(_sqtt_choices "$sqtt" "$command" "$option")
    elif ((COMP_CWORD == 2)); then
        words=$(_sqtt_listed "$sqtt" "$command")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$typed")
}

complete -o default -F _sqtt sqtt
