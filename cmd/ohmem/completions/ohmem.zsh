#compdef ohmem

_ohmem() {
    local -a lines offers
    local line
    lines=("${(@f)$(${~words[1]} complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)}")
    case $lines[1] in
        files) _files ;;
        directories) _files -/ ;;
        notes) compadd -- "${(@)lines[2,-1]}" ;;
        *)
            for line in "${(@)lines[2,-1]}"; do
                offers+=("${${line//:/\\:}/$'\t'/:}")
            done
            _describe ohmem offers
            ;;
    esac
}

# This file is either loaded from $fpath as the function's body, or sourced.
if [[ $funcstack[1] == _ohmem ]]; then
    _ohmem "$@"
else
    compdef _ohmem ohmem
fi
