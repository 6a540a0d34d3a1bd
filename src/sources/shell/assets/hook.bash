# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034,SC2128,SC2178,SC2179 # Code and names are kept in strings, and arrays are used as strings.
# Office Recorder: records each command that is typed, with its folder, status and duration.
#
# PS0 reports a line's start, and PROMPT_COMMAND its end. Bash shows no prompt between pasted lines, so PS0 also
# ends the line before. The text comes from the history, and a line that the history does not take is hidden.
#
# An entry, below, is a line of `history`. The mark is the entry that was the latest before the line was typed.
# A line's record has: whether our prompt command is in place, the numbers of repeats, the start, count and folder,
# and the entry.
# Locals begin with two underscores, since a function cannot have one by the name of a read-only variable.

# The user's aliases must not reach into our functions.
\builtin shopt -q expand_aliases && __office_recorder_aliases=(on)
\builtin shopt -u expand_aliases

# Sets the caller's number, stamp and text from an entry.
__office_recorder_split() {
    local __rest=${1#*[0-9][* ] }
    __number=${1:0:${#1}-${#__rest}}
    __number=${__number//[!0-9]/} __stamp=${__rest%%:*} __text=${__rest#*:}
}

# Sets the caller's variables from what __office_recorder_start printed.
__office_recorder_unpack() {
    local __field
    __entry=$1
    for __field in __is_hooked __repeats __began __count __folder; do
        builtin printf -v "$__field" %s "${__entry%%$'\037'*}"
        __entry=${__entry#*$'\037'}
    done
}

# Sets the caller's now to milliseconds, which before bash 5 count whole seconds.
__office_recorder_clock() {
    __now=${EPOCHREALTIME//[!0-9]/}
    [[ -n $__now ]] || builtin printf -v __now '%(%s)T000000' -1
    __now=${__now%???}
}

# The functions from here to __office_recorder_after run only in subshells.

# Prints the latest entry, with its time in seconds and a colon before its text.
__office_recorder_latest() {
    builtin trap - RETURN
    builtin printf -v HISTTIMEFORMAT %s %s: && builtin history 1 && return
    # The format is read-only, as on audited servers, so the time is cut off by its width.
    local __entry __stamp __rest
    __entry=$(builtin history 1) && __rest=${__entry#*[0-9][* ] }
    [[ -z $HISTTIMEFORMAT ]] || builtin printf -v __stamp "%($HISTTIMEFORMAT)T" -1
    builtin printf '%s:%s' "${__entry:0:${#__entry}-${#__rest}}" "${__rest:${#__stamp}}"
}

# Prints the name and text of each alias and function that a text names, and of those that they name in turn.
# The bounds keep a function that leads to hundreds of others cheap. The caller has the list of those seen.
__office_recorder_define() {
    local __word __text=${1:0:1000} IFS=' '
    for __word in ${__text//[^[:alnum:]_.,:+-]/ }; do
        [[ ${#__seen} -lt 200 && $__seen != *" $__word "* ]] || continue
        __text=${BASH_ALIASES[$__word]-}
        if [[ -z $__text ]]; then
            builtin declare -F -- "$__word" >/dev/null || continue
            __text=$(builtin declare -f -- "$__word")
        fi
        __seen+=" $__word "
        builtin printf '\0%s\0%s' "$__word" "$__text"
        __office_recorder_define "$__text"
    done
}

# Prints the report that `hook shell` reads. Takes the arguments of __office_recorder_send.
__office_recorder_tell() {
    local __seen=''
    builtin printf '%s\0%s\0%s\0%s\0%s\0%s' "${@:1:5}" "$$-$6"
    ((BASH_VERSINFO[0] >= 4)) || return 0
    builtin printf '\0definitions'
    __office_recorder_define "$5"
}

# Takes status, start, duration, folder, text and count. The shell's folder and descriptors are let go before the
# shell goes on, since its very next command may unmount the one or expect a lock on the other to be free.
__office_recorder_send() {
    local __descriptor __closing=''
    builtin trap '' HUP INT QUIT TSTP
    builtin cd / || :
    builtin set +f
    for __descriptor in /dev/fd/*; do
        [[ ${__descriptor##*/} == [012*] ]] || __closing+=" ${__descriptor##*/}>&-"
    done
    builtin eval "\\command exec </dev/null >/dev/null $__closing"
    # With the braces, the shell waits for one fork and not two.
    { __office_recorder_tell "$@" | __HOOK__ --detach; } &
}

# Reports the end of the line that was unpacked. Takes its status, and a word if the end was not seen in time.
__office_recorder_finish() {
    local __number __stamp __text __now __duration=unknown __start=$__began
    [[ -n $__began ]] || return 0
    __office_recorder_split "$__entry"
    __office_recorder_clock
    # If the line removed our prompt command, we hear of its end only when the next one starts.
    [[ -n $2 ]] || __duration=$((__now - __began))
    [[ -n $EPOCHREALTIME ]] || __start=${__began%???}.
    __office_recorder_send "$1" "$__start" "$__duration" "$__folder" "$__text" "$__count"
}

# Whether the history took the line that is about to run, if that is a single line. `history -p` removes such a line.
__office_recorder_was_added() {
    [[ -o history && $(builtin history -p '' >/dev/null && __office_recorder_latest) != "$1" ]]
}

# Whether bash would have dropped the first text for following the second. See __office_recorder_allow_repeats.
__office_recorder_is_repeat() {
    [[ ${HISTCONTROL/ignoreboth/ignoredups} == *ignoredups* && $HISTCONTROL != *erasedups* ]] && builtin test "$1" = "$2"
}

# Reports the commands of Ctrl-X Ctrl-E, which bash runs with no PS0 and whose status it discards. They are the
# entries between two numbers but for the first, which is the draft. Prints the numbers of those that are repeats.
__office_recorder_catch_up() {
    local __number __stamp __text __later __later_stamp
    [[ $__office_recorder_history != *reads* ]] || return 0
    while __office_recorder_split "$(__office_recorder_latest)" && ((__number > $1)); do
        if ((__number + 1 < $2)); then
            (__office_recorder_send '' "$__later_stamp." unknown "$PWD" "$__later" $((__number + 1)))
            if __office_recorder_is_repeat "$__later" "$__text"; then builtin printf '%s ' $((__number + 1)); fi
        fi
        __later=$__text __later_stamp=$__stamp
        builtin history -d "$__number" || break
    done
}

# PS0 calls this with the last status and the line's count. It prints the line's record, to descriptor 3.
__office_recorder_start() {
    builtin set +aeux
    local __is_hooked __repeats __began __count __folder __entry=$__office_recorder_mark
    local __number __stamp __text __now='' __mark_number __mark_text __latest __hook=no __here=$PWD
    [[ ${#__office_recorder_lines[@]} == 0 ]] || __office_recorder_unpack "${__office_recorder_lines[*]: -1}"
    [[ ${PROMPT_COMMAND[*]} != *__office_recorder_* && ${PROMPT_COMMAND[*]@a} != *r* ]] || __hook=yes
    __office_recorder_split "$__entry"
    __mark_number=$__number __mark_text=$__text __latest=$(__office_recorder_latest)
    __office_recorder_split "$__latest"
    if [[ -z $__count ]] && ((__number > __mark_number + 1)); then
        # Other entries have come since the prompt, so a new latest one does not show that this line was taken.
        if __office_recorder_was_added "$__latest"; then
            __office_recorder_clock
            __repeats=$(__office_recorder_catch_up "$__mark_number" "$__number")
        else
            __repeats=$(__office_recorder_catch_up "$__mark_number" $((__number + 1)))
        fi
    elif ((__number > __mark_number)); then
        __office_recorder_clock
        if __office_recorder_is_repeat "$__text" "$__mark_text" && __office_recorder_was_added "$__latest"; then
            __repeats="$__number $__repeats"
        fi
    elif [[ $HISTCONTROL == *erasedups* && $__latest != "$__entry" ]] || __office_recorder_was_added "$__latest"; then
        __office_recorder_clock
    fi
    builtin printf '%s\037%s\037%s\037%s\037%s\037%s' "$__hook" "$__repeats" "$__now" "$2" "$__here" "$__latest" >&3
    __office_recorder_finish "$1" "${__hook#yes}"
    [[ -n $EPOCHREALTIME || -z $__now ]] || __now=${__now%???}.
    [[ -z $__now ]] || __office_recorder_send running "$__now" '' "$__here" "$__text" "$2"
    builtin exit "$1"
}

# Where PS0 cannot be used, a line is known only when it has ended. Takes its status, and prints a repeat's number.
# It works on the variables of __office_recorder_after.
__office_recorder_report_late() {
    __office_recorder_split "$__latest"
    if [[ $PS0 == *__office_recorder_* ]]; then
        __office_recorder_catch_up "$__mark_number" $((__number + 1))
    elif ((__number > __mark_number)) || [[ $HISTCONTROL == *erasedups* ]]; then
        if __office_recorder_is_repeat "$__text" "$__mark_text"; then builtin printf %s "$__number"; fi
        __office_recorder_send "$1" "$__stamp." '' "$__office_recorder_folder" "$__text" "$__office_recorder_count"
    fi
}

# Reports the end of a line, given its status, and removes repeats from the history. Sets the caller's latest.
__office_recorder_after() {
    local __is_hooked __repeats __began __count __folder __entry
    local __number __stamp __text __mark_number __mark_text IFS=' '
    __office_recorder_split "$__office_recorder_mark"
    __mark_number=$__number __mark_text=$__text
    if [[ ${#__office_recorder_lines[@]} != 0 ]]; then
        __office_recorder_unpack "${__office_recorder_lines[*]: -1}"
        __office_recorder_lines=()
        __latest=$(__office_recorder_latest; __office_recorder_finish "$1")
        if [[ $__latest != "$__entry" ]]; then
            # The command has changed the history, so the numbers may now be other entries'. `fc -s` adds a repeat.
            __office_recorder_split "$__latest"
            __repeats=''
            if ((__number == __mark_number + 1)) && __office_recorder_is_repeat "$__text" "$__mark_text"; then
                __repeats=$__number
            fi
        fi
    else
        __latest=$(__office_recorder_latest)
        [[ -n $__office_recorder_folder && $__latest != "$__office_recorder_mark" ]] || return 0
        __office_recorder_count=$((__office_recorder_count + 1))
        __repeats=$(__office_recorder_report_late "$1")
    fi
    for __number in $__repeats; do
        builtin history -d "$__number"
        # Without a line's only entry, the latest is the mark again, which saves a fork.
        __latest=''
        ((__number != __mark_number + 1)) || [[ ${__repeats% } != "$__number" ]] || __latest=$__office_recorder_mark
    done
}

# Under ignoredups a repeat would look like a hidden line, so bash has to take it, and we remove it afterwards.
# Bash does not notice an assignment through a reference, which lets HISTCONTROL keep the user's value throughout.
# There is no afterwards for a line that ends the shell, and one that shows the history would show the repeat.
__office_recorder_allow_repeats() {
    local __number __stamp __text __control=$HISTCONTROL __lenient=${HISTCONTROL//ignoreboth/ignorespace}
    [[ $__control == *ignoredups* || $__control == *ignoreboth* ]] || return 0
    local -n __reference=HISTCONTROL || return 0
    __office_recorder_split "$__office_recorder_mark"
    __text=${__text%%[ |;]*}
    [[ -z $__text ]] || __text=${BASH_ALIASES[$__text]-$__text}
    case ${__text%%[ |;]*} in
    exit | logout | exec | history | fc) __lenient=$__control ;;
    *) __lenient=${__lenient//ignoredups/} ;;
    esac
    builtin printf -v HISTCONTROL %s "$__lenient" && builtin printf -v __reference %s "$__control"
}

# Puts our hooks around the user's prompt commands. Takes the first and the last, which may be empty, and the form.
__office_recorder_wrap() {
    local __command __hook __index=0 __newline=$'\n' __others=() __all=("${PROMPT_COMMAND[@]}")
    for __command in "${__all[0]}" "${__all[@]:1}"; do
        for __hook in "${__office_recorder_hooks[@]}"; do
            __command=${__command//"$__hook$__newline"/}
            __command=${__command//"$__newline$__hook"/}
            [[ $__command != "$__hook" ]] || __command=''
            __command=${__command//"$__hook"/:}
        done
        [[ $__index != 0 && -z $__command ]] || __others[__index++]=$__command
        ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || break
    done
    [[ -z $1 ]] || __others[0]=$1${__others[0]:+$__newline}${__others[0]}
    if [[ $3 == array ]]; then
        PROMPT_COMMAND=("${__others[@]}" ${2:+"$2"})
        return
    fi
    local IFS=$__newline __declaration
    __declaration=$(builtin declare -p PROMPT_COMMAND)
    builtin unset -v PROMPT_COMMAND
    PROMPT_COMMAND=${__others[*]}${2:+$__newline}$2
    [[ ${__declaration%% PROMPT_COMMAND*} != *x* ]] || builtin export PROMPT_COMMAND
}

# From bash 5.1 we are an element of our own at the end of the array: the user's string stays as it is, can be set
# anew, and sees the command's PIPESTATUS. We also come first where that is not enough.
__office_recorder_place() {
    local __first=${__office_recorder_hooks[1]} __last=${__office_recorder_hooks[2]} __form=string __attributes='' __all
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || __form=array __attributes=${PROMPT_COMMAND[*]@a}
    [[ $__office_recorder_placed != "$__attributes:${PROMPT_COMMAND[*]}" && $__attributes != *r* ]] || return 0
    # Any of the user's variables, functions or keys may share the history with other terminals.
    __all=$(builtin set; builtin bind -X) __office_recorder_history=''
    [[ $__all != *'history -'[aw]* ]] || __office_recorder_history+=writes
    [[ $__all != *'history -'[nr]* ]] || __office_recorder_history+=reads
    # Bash exports no array. One that has other programs' elements would not be exported without us either.
    [[ $__attributes != *x* || ${#PROMPT_COMMAND[@]} -gt 2 ]] || __form=string
    if [[ -n $__bp_imported ]]; then
        # bash-preexec must be both first and last, and calls its own list.
        __first='' __last=''
        [[ ${precmd_functions[*]} == *__office_recorder_* ]] || precmd_functions+=(__office_recorder_precmd)
    elif [[ -n $__office_recorder_trap && $__office_recorder_history != *reads* ]]; then
        # The user's DEBUG trap would take anything after their last prompt command for the next line.
        __last=''
    elif [[ $__form == array && -z $__office_recorder_history ]]; then
        __first=''
    fi
    __office_recorder_wrap "$__first" "$__last" "$__form"
    [[ -z $__attributes ]] || __attributes=${PROMPT_COMMAND[*]@a}
    __office_recorder_placed=$__attributes:${PROMPT_COMMAND[*]}
}

# Gets ready for the next line. Takes the latest entry, if that is known.
__office_recorder_ready() {
    local __ours='${__office_recorder_ps0+${__office_recorder_ps0@P}}'
    __office_recorder_mark=${1:-$(__office_recorder_latest)} __office_recorder_folder=$PWD
    __office_recorder_allow_repeats
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || return 0
    [[ $PS0 != *"$__ours"* ]] || builtin printf -v PS0 %s "${PS0//"$__ours"/}"
    if builtin shopt -q promptvars && [[ ${PS0@a} != *x* ]]; then
        builtin printf -v PS0 %s "$__ours$PS0"
    fi
}

# The prompt command. Takes its place (first, last or listed), the status, and at the first prompt the DEBUG trap.
__office_recorder_prompt() {
    local __options=${-//[^aux]/} __latest=''
    builtin set +aux
    if [[ $1 != listed && ${#FUNCNAME[@]} -gt 1 ]]; then
        # Another program has taken our text into its own function, where the status is no longer the command's.
        [[ -n $__office_recorder_folder ]] || { __office_recorder_place; __office_recorder_ready; }
    else
        if [[ $# == 3 ]]; then
            __office_recorder_trap=$3 __office_recorder_placed=''
            __office_recorder_first='__office_recorder_prompt first "$?"'
            __office_recorder_last='__office_recorder_prompt last "$?"'
        fi
        [[ $1 == last && -n $__office_recorder_reported ]] || __office_recorder_after "$2"
        __office_recorder_reported=''
        [[ $1 == first && $# != 3 && ${PROMPT_COMMAND[*]} == *__office_recorder_last* ]] || __office_recorder_place
        if [[ $1 == first && ${PROMPT_COMMAND[*]} == *__office_recorder_last* ]]; then
            __office_recorder_reported=1
        else
            __office_recorder_ready "$__latest"
        fi
    fi
    [[ -z $__options ]] || builtin set "-$__options"
    return "$2"
}

# Our entry in the list of bash-preexec.
__office_recorder_precmd() {
    { __office_recorder_prompt listed "$?" && :; } >/dev/null 2>&1
}

# Defines our variables, and hooks into PROMPT_COMMAND. PS0 follows at the first prompt.
__office_recorder_load() {
    local __options=${-//[^au]/} __name __form=string IFS=$'\n'
    builtin set +au
    # Every variable is an array, since `set -a` does not export those.
    for __name in lines mark folder count history placed reported trap first last ps0; do
        builtin eval "__office_recorder_$__name+=()"
    done
    # A child shell that inherits these runs them too, and there they only pass the status on.
    __office_recorder_hooks=(
        ''
        '{ \eval "${__office_recorder_first-(exit $?)}" && :; } >/dev/null 2>&1'
        '{ \eval "${__office_recorder_last-(exit $?)}" && :; } >/dev/null 2>&1'
    )
    # This stands in for the last until the first prompt has placed us. No DEBUG trap sees a subshell.
    __office_recorder_hooks[0]='([[ ${PROMPT_COMMAND[*]-} == *__office_recorder_l[a]st* ]]) 2>/dev/null && '
    __office_recorder_hooks[0]+="${__office_recorder_hooks[2]} && :"
    __office_recorder_first='__office_recorder_prompt first "$?" "$(\trap -p DEBUG)"'
    __office_recorder_last='__office_recorder_prompt last "$?" "$(\trap -p DEBUG)"'
    # PS0 can change the shell only by `:=`, and must print nothing, so it assigns inside a key that has no value.
    # Bash 5.2 misreads `$(` there if a trap runs meanwhile.
    __office_recorder_ps0='${__office_recorder_blank[-${__office_recorder_lines[\#]:=`'
    __office_recorder_ps0+='{ __office_recorder_start "$?" \# && :; } 3>&1 >/dev/null 2>&1`}]-}'
    ((BASH_VERSINFO[0] < 4)) || builtin declare -gA __office_recorder_blank
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        # This puts the prompt command back if the line before has removed it.
        __office_recorder_blank[yes]=''
        __office_recorder_ps0+='${__office_recorder_blank[-${__office_recorder_blank[${__office_recorder_lines[\#]:0:3}]-'
        __office_recorder_ps0+='${PROMPT_COMMAND[999]:=${__office_recorder_hooks[2]}}}]-}'
        __form=array
    fi
    if builtin printf -v PROMPT_COMMAND %s "$PROMPT_COMMAND"; then
        __office_recorder_wrap "${__office_recorder_hooks[1]}" "${__office_recorder_hooks[0]}" "$__form"
    fi
    # shellcheck disable=SC2046
    [[ $__options != *a* ]] || builtin export -fn $(builtin compgen -A function __office_recorder_)
    [[ -z $__options ]] || builtin set "-$__options"
}

if [[ $- == *i* ]]; then
    { __office_recorder_load || :; } 2>/dev/null
fi
[[ -z ${__office_recorder_aliases-} ]] || builtin shopt -s expand_aliases
\builtin unset -v __office_recorder_aliases
