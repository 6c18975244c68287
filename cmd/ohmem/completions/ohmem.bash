# bash completion for ohmem

_ohmem() {
    local kind line
    COMPREPLY=()
    {
        read -r kind
        while IFS= read -r line; do
            COMPREPLY+=("${line%%$'\t'*}")
        done
    } < <("${COMP_WORDS[0]/#\~/$HOME}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    case $kind in
        files) compopt -o default ;;
        directories) compopt -o dirnames ;;
        notes) compopt -o filenames ;; # which makes bash quote them
    esac
}

complete -F _ohmem ohmem
