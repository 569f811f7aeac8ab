# shellcheck shell=bash
# Bash completion for alphacalc. Commands and options come from its --help.

_alphacalc() {
    local word=$2 previous=$3 choices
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
            choices='solve h sweep tune regimes check bounds'
        elif [[ $word == -* ]]; then
            choices=$("$1" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _alphacalc alphacalc
