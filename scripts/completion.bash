# shellcheck shell=bash
# Bash completion for alphacalc. The options come from the --help of the command being typed.

_alphacalc() {
    local word=$2 previous=$3 choices command=()
    local commands='solve h sweep tune regimes check bounds'
    [[ " $commands " == *" ${COMP_WORDS[1]} "* ]] && command=("${COMP_WORDS[1]}")
    # Bash cuts --option=value into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    case $previous in
    --*-file | --transitions | --data | --cases | --plot)
        compopt -o default
        return
        ;;
    --schedule) choices='constant cyclic iid uniform markov cosine' ;;
    --method) choices='quad cubature mc' ;;
    --format) choices='table csv json latex markdown' ;;
    --for) choices='eta range p b' ;;
    *)
        if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
            choices=$commands
        elif [[ $word == -* ]]; then
            choices=$("$1" "${command[@]}" --help 2>/dev/null | awk '/^  --/ { print $1 }')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _alphacalc alphacalc
