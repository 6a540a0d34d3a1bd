# Office Recorder: records each command that is typed, with its folder, status and duration.
if [[ -o interactive ]]; then
    zmodload zsh/datetime
    # All state is in one table, since ALL_EXPORT does not export those.
    typeset -gA __office_recorder

    # Prints a report, and then the name and text of each alias and function that its line names, and of those that
    # they name in turn. The bounds keep a function that leads to hundreds of others cheap.
    __office_recorder_tell() {
        \builtin printf '%s\0%s\0%s\0%s\0%s\0%s\0definitions' "$1" "$__office_recorder[start]" "$2" \
            "$__office_recorder[folder]" "$__office_recorder[line]" "$$"
        \builtin local word text
        \builtin local -a unread seen
        unread=("$__office_recorder[line]")
        while (($#unread && $#seen < 20)); do
            for word in ${(s: :)${unread[1][1,1000]//[^[:alnum:]_.,:+-]/ }}; do
                text=${aliases[$word]-${functions[$word]-}}
                [[ -n $text && $seen[(Ie)$word] == 0 ]] || \builtin continue
                seen+=("$word") unread+=("$text")
                \builtin printf '\0%s\0%s' "$word" "$text"
            done
            \builtin shift unread
        done
    }

    # Takes the status and the duration. A command substitution is no job, and leaves `$!` alone. It lets go of the
    # shell's folder and descriptors before the shell goes on, since the very next command may need them free.
    # It ignores signals, since one would make it write the history and run the user's exit hooks.
    __office_recorder_send() {
        \builtin : "$(
            \builtin setopt posix_traps
            \builtin trap '' HUP INT PIPE QUIT TSTP
            \builtin cd -q /
            \builtin local descriptor
            for descriptor in /dev/fd/<3->(N:t); do
                # This is refused for zsh's own descriptors, which hold nothing of the user's.
                \exec {descriptor}>&- || \builtin :
            done
            \exec >/dev/null
            { __office_recorder_tell "$1" "$2" | __HOOK__ --detach } &!
        )"
    }

    # Each hook's errors go nowhere, and with them the trace of `set -x`.
    __office_recorder_before() {
        {
            \builtin emulate -L zsh -o unset
            [[ $1 != ' '* ]] || \builtin return 0
            \builtin local -i start='EPOCHREALTIME * 1000'
            __office_recorder+=(line "$1" folder "$PWD" start "$start")
            __office_recorder_send running ''
        } 2>/dev/null
    }

    __office_recorder_after() {
        {
            \builtin set -- "$?"
            \builtin emulate -L zsh -o unset
            if [[ -n $__office_recorder[title] ]]; then
                DISABLE_AUTO_TITLE=${__office_recorder[title]#*=}
                [[ $__office_recorder[title] == set=* ]] || \builtin unset DISABLE_AUTO_TITLE
            fi
            if [[ -n $__office_recorder[line] ]]; then
                \builtin local -i duration='EPOCHREALTIME * 1000 - __office_recorder[start]'
                __office_recorder_send "$1" "$duration"
            fi
            __office_recorder=()
        } 2>/dev/null
    }

    # Oh My Zsh shows the running command in the window's title, where the daemon would read it. This hook comes
    # before its own, and switches that off while a hidden command runs.
    __office_recorder_hide_title() {
        {
            \builtin emulate -L zsh -o unset
            [[ $1 == ' '* && $DISABLE_AUTO_TITLE != true ]] || \builtin return 0
            __office_recorder[title]=${DISABLE_AUTO_TITLE+set}=$DISABLE_AUTO_TITLE
            \builtin typeset -g DISABLE_AUTO_TITLE=true
        } 2>/dev/null
    }

    # add-zsh-hook would keep the file open from which it was loaded.
    () {
        \builtin emulate -L zsh -o unset
        zshaddhistory_functions=(${zshaddhistory_functions:#__office_recorder_*} __office_recorder_hide_title)
        preexec_functions=(${preexec_functions:#__office_recorder_*} __office_recorder_before)
        precmd_functions=(${precmd_functions:#__office_recorder_*} __office_recorder_after)
    }
fi
