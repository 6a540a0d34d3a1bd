# Office Recorder: records each command that is typed, with its folder, status and duration.
if status is-interactive
    set -q __office_recorder_count; or set -g __office_recorder_count 0

    # Prints a report, and then the name and text of each function that its line names, and of those that they name
    # in turn. An alias is a function too. The bounds keep one that leads to hundreds of others cheap.
    function __office_recorder_tell --argument-names code start duration line
        builtin printf '%s\0%s\0%s\0%s\0%s\0%s\0definitions' $code "$start" "$duration" \
            $__office_recorder_folder "$line" $fish_pid-$__office_recorder_count
        set -l unread "$line"
        set -l seen
        set -l command_word '(?:^|[|;&(])\s*(?:(?:and|or|not|if|while|begin|time|\w+=\S*)\s+)*\K\w[\w.,:+-]*'
        while set -q unread[1]; and not set -q seen[8]
            # Asking for a function loads it, so only the words that may begin a command are tried.
            for word in (string sub -l 1000 -- $unread[1] | string match -ar $command_word)
                not contains -- $word $seen; and functions -q -- $word; or continue
                # Fish's own functions, such as `cd` and `ls`, hide nothing and would cost milliseconds.
                string match -q -- "$__fish_data_dir/*" (functions --details -- $word); and continue
                set -l text (functions -- $word | string match -rv '^\s*(#|function )' | string collect)
                set -a seen $word
                set -a unread "$text"
                builtin printf '\0%s\0%s' $word "$text"
            end
            set -e unread[1]
        end
    end

    # Fish cannot start a process without making it a job, so the program goes into the background by itself.
    # It prints the time, which fish cannot tell.
    function __office_recorder_send --argument-names code start duration line
        set -l hook __HOOK__
        builtin test -x $hook[1]; or return 0
        __office_recorder_tell $code "$start" "$duration" "$line" | command $hook --detach 2>/dev/null
    end

    # Fish shows the running command in the window's title, where the daemon would read it. So while a hidden
    # command runs, the title is made without it.
    function __office_recorder_hide_title
        functions -q fish_title; and not functions -q __office_recorder_title; or return 0
        functions --copy fish_title __office_recorder_title
        function fish_title
            prompt_pwd
        end
    end

    function __office_recorder_restore_title
        functions -q __office_recorder_title; or return 0
        functions --erase fish_title
        functions --copy __office_recorder_title fish_title
        functions --erase __office_recorder_title
    end

    function __office_recorder_before --on-event fish_preexec
        set -g __office_recorder_folder
        if test -n "$fish_private_mode"; or string match -qr '^\s' -- (string sub -l 1 -- "$argv[1]")
            __office_recorder_hide_title
            return 0
        end
        set -g __office_recorder_folder $PWD
        set -g __office_recorder_count (builtin math $__office_recorder_count + 1)
        set -g __office_recorder_start (__office_recorder_send running '' '' "$argv[1]")
    end

    function __office_recorder_after --on-event fish_postexec
        set -l code $status
        __office_recorder_restore_title
        test -n "$__office_recorder_folder"; or return 0
        __office_recorder_send $code "$__office_recorder_start" "$CMD_DURATION" "$argv[1]" >/dev/null
    end
end
