# fish completion for ohmem

function __ohmem_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l lines (ohmem complete -- (string escape -- $words[2..-1]) "$current" 2>/dev/null)
    switch "$lines[1]"
        case files
            __fish_complete_path "$current"
        case directories
            __fish_complete_directories "$current"
        case '*'
            string join -- \n $lines[2..-1]
    end
end

complete -c ohmem -f -a '(__ohmem_complete)'
