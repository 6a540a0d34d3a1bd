# Office Recorder: records each command that is typed, with its folder, status and duration.
if status is-interactive
    set -q __office_recorder_count; or set -g __office_recorder_count 0

    # Fish cannot start a process without making it a job, so the program goes into the background by itself.
    # It prints the time, which fish cannot tell.
    function __office_recorder_send --argument-names code start duration line
        set -l hook __HOOK__
        builtin test -x $hook[1]; or return 0
        builtin printf '%s\0%s\0%s\0%s\0%s\0%s' $code "$start" "$duration" \
            $__office_recorder_folder "$line" $fish_pid-$__office_recorder_count |
            command $hook --detach 2>/dev/null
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
