# shellcheck shell=bash
# Bash completion for alphacalc. Commands, options and their values all come from its --help.

_alphacalc() {
    local word=$2 previous=$3 choices commands value help
    help=$("$1" --help 2>/dev/null)
    commands=$(awk '/^Commands/, /^$/ { if (/^  [a-z]/) printf "%s ", $1 }' <<<"$help")
    if [[ ${COMP_WORDS[1]} && " $commands" == *" ${COMP_WORDS[1]} "* ]]; then
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
    fi
    # Bash cuts --option=value into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    # One space sets off an option's value, and two its help.
    value=$(OPTION=$previous awk '/^  --[^ ]+ [^ ]/ && $1 == ENVIRON["OPTION"] { print $2 }' <<<"$help")
    if [[ $value == FILE ]]; then
        compopt -o default
    elif [[ $value == *'|'* ]]; then
        choices=${value//|/ }
    elif [[ $word == -* ]]; then
        choices=$(awk '/^  --/ { print $1 }' <<<"$help")
    elif ((COMP_CWORD == 1)); then
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _alphacalc alphacalc
