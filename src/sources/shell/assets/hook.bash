# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034,SC2128,SC2178,SC2179 # Code and names are kept in strings, and arrays are used as strings.
# Office Recorder: records each command that is typed, with its folder, status and duration.
#
# PS0 reports a line's start, and PROMPT_COMMAND its end. Bash shows no prompt between pasted lines, so PS0 also
# ends the line before. The text comes from the history, and a line that the history does not take is hidden.
#
# An entry, below, is a line of `history`. The mark is the entry that was the latest before the line was typed.

# Sets the caller's number, stamp and text from an entry.
__office_recorder_split() {
    local rest=${1#*[0-9][* ] }
    number=${1:0:${#1}-${#rest}}
    number=${number//[!0-9]/} stamp=${rest%%:*} text=${rest#*:}
}

# Sets the caller's variables from what __office_recorder_start printed.
__office_recorder_unpack() {
    local field
    entry=$1
    for field in is_hooked repeats began count folder; do
        builtin printf -v "$field" %s "${entry%%$'\037'*}"
        entry=${entry#*$'\037'}
    done
}

# Sets the caller's now to milliseconds, which before bash 5 count whole seconds.
__office_recorder_clock() {
    now=${EPOCHREALTIME//[!0-9]/}
    [[ -n $now ]] || builtin printf -v now '%(%s)T000000' -1
    now=${now%???}
}

# The functions from here to __office_recorder_after run only in subshells.

__office_recorder_latest() {
    builtin trap - RETURN
    HISTTIMEFORMAT='%s:' builtin history 1
}

# Takes status, start, duration, folder, text and count. The shell's folder and descriptors are let go before the
# shell goes on, since its very next command may unmount the one or expect a lock on the other to be free.
__office_recorder_send() {
    local descriptor closing=''
    builtin trap '' HUP INT QUIT TSTP
    builtin cd / || :
    builtin set +f
    for descriptor in /dev/fd/*; do
        [[ ${descriptor##*/} == [012*] ]] || closing+=" ${descriptor##*/}>&-"
    done
    builtin eval "\\command exec </dev/null >/dev/null $closing"
    # With the braces, the shell waits for one fork and not two.
    { builtin printf '%s\0%s\0%s\0%s\0%s\0%s' "${@:1:5}" "$$-$6" | __HOOK__ --detach; } &
}

# Reports the end of the line that was unpacked. Takes its status, and a word if the end was not seen in time.
__office_recorder_finish() {
    local number stamp text now duration=unknown start=$began
    [[ -n $began ]] || return 0
    __office_recorder_split "$entry"
    __office_recorder_clock
    # If the line removed our prompt command, we hear of its end only when the next one starts.
    [[ -n $2 ]] || duration=$((now - began))
    [[ -n $EPOCHREALTIME ]] || start=${began%???}.
    __office_recorder_send "$1" "$start" "$duration" "$folder" "$text" "$count"
}

# Whether the history took the line that is about to run, if that is a single line. `history -p` removes such a line.
__office_recorder_was_added() {
    [[ -o history && $(builtin history -p '' >/dev/null && __office_recorder_latest) != "$1" ]]
}

# Whether bash would have dropped the first text for following the second. See __office_recorder_allow_repeats.
__office_recorder_is_repeat() {
    [[ $HISTCONTROL =~ ignore(dups|both) && $HISTCONTROL != *erasedups* ]] && builtin test "$1" = "$2"
}

# Reports the commands of Ctrl-X Ctrl-E, which bash runs with no PS0 and whose status it discards. They are the
# entries between two numbers but for the first, which is the draft. Prints the numbers of those that are repeats.
__office_recorder_catch_up() {
    local number stamp text later later_stamp
    [[ $__office_recorder_history != *reads* ]] || return 0
    while __office_recorder_split "$(__office_recorder_latest)" && ((number > $1)); do
        if ((number + 1 < $2)); then
            (__office_recorder_send '' "$later_stamp." unknown "$PWD" "$later" $((number + 1)))
            if __office_recorder_is_repeat "$later" "$text"; then builtin printf '%s ' $((number + 1)); fi
        fi
        later=$text later_stamp=$stamp
        builtin history -d "$number" || break
    done
}

# PS0 calls this with the last status and the line's count. It prints the line's record, to descriptor 3.
__office_recorder_start() {
    builtin set +aeu
    local is_hooked repeats began count folder entry=$__office_recorder_mark
    local number stamp text now='' mark_number mark_text latest hook=no here=$PWD
    [[ ${#__office_recorder_lines[@]} == 0 ]] || __office_recorder_unpack "${__office_recorder_lines[*]: -1}"
    [[ ${PROMPT_COMMAND[*]} != *__office_recorder_* && ${PROMPT_COMMAND[*]@a} != *r* ]] || hook=yes
    __office_recorder_split "$entry"
    mark_number=$number mark_text=$text latest=$(__office_recorder_latest)
    __office_recorder_split "$latest"
    if [[ -z $count ]] && ((number > mark_number + 1)); then
        # Other entries have come since the prompt, so a new latest one does not show that this line was taken.
        if __office_recorder_was_added "$latest"; then
            __office_recorder_clock
            repeats=$(__office_recorder_catch_up "$mark_number" "$number")
        else
            repeats=$(__office_recorder_catch_up "$mark_number" $((number + 1)))
        fi
    elif ((number > mark_number)); then
        __office_recorder_clock
        if __office_recorder_is_repeat "$text" "$mark_text" && __office_recorder_was_added "$latest"; then
            repeats="$number $repeats"
        fi
    elif [[ $HISTCONTROL == *erasedups* && $latest != "$entry" ]] || __office_recorder_was_added "$latest"; then
        __office_recorder_clock
    fi
    builtin printf '%s\037%s\037%s\037%s\037%s\037%s' "$hook" "$repeats" "$now" "$2" "$here" "$latest" >&3
    __office_recorder_finish "$1" "${hook#yes}"
    [[ -n $EPOCHREALTIME || -z $now ]] || now=${now%???}.
    [[ -z $now ]] || __office_recorder_send running "$now" '' "$here" "$text" "$2"
    builtin exit "$1"
}

# Where PS0 cannot be used, a line is known only when it has ended. Takes its status, and prints a repeat's number.
__office_recorder_report_late() {
    local number stamp text mark_number mark_text
    __office_recorder_split "$__office_recorder_mark"
    mark_number=$number mark_text=$text
    __office_recorder_split "$latest"
    if [[ $PS0 == *__office_recorder_* ]]; then
        __office_recorder_catch_up "$mark_number" $((number + 1))
    elif ((number > mark_number)) || [[ $HISTCONTROL == *erasedups* ]]; then
        if __office_recorder_is_repeat "$text" "$mark_text"; then builtin printf %s "$number"; fi
        __office_recorder_send "$1" "$stamp." '' "$__office_recorder_folder" "$text" "$__office_recorder_count"
    fi
}

# Reports the end of a line, given its status, and removes repeats from the history. Sets the caller's latest.
__office_recorder_after() {
    local is_hooked repeats began count folder entry number IFS=' '
    if [[ ${#__office_recorder_lines[@]} != 0 ]]; then
        __office_recorder_unpack "${__office_recorder_lines[*]: -1}"
        __office_recorder_lines=()
        latest=$(__office_recorder_latest; __office_recorder_finish "$1")
        # The command has changed the history, so the numbers may now be other entries'.
        [[ $latest == "$entry" ]] || repeats=''
    else
        latest=$(__office_recorder_latest)
        [[ -n $__office_recorder_folder && $latest != "$__office_recorder_mark" ]] || return 0
        __office_recorder_count=$((__office_recorder_count + 1))
        repeats=$(__office_recorder_report_late "$1")
    fi
    for number in $repeats; do
        builtin history -d "$number"
        latest=''
    done
}

# Under ignoredups a repeat would look like a hidden line, so bash has to take it, and we remove it afterwards.
# Bash does not notice an assignment through a reference, which lets HISTCONTROL keep the user's value throughout.
# There is no afterwards for a line that ends the shell, and one that shows the history would show the repeat.
__office_recorder_allow_repeats() {
    local number stamp text control=$HISTCONTROL lenient=${HISTCONTROL//ignoreboth/ignorespace}
    [[ $control == *ignoredups* || $control == *ignoreboth* ]] || return 0
    local -n reference=HISTCONTROL || return 0
    __office_recorder_split "$__office_recorder_mark"
    case ${text%%[ |;]*} in
    exit | logout | exec | history | fc) lenient=$control ;;
    *) lenient=${lenient//ignoredups/} ;;
    esac
    builtin printf -v HISTCONTROL %s "$lenient" && builtin printf -v reference %s "$control"
}

# Puts our hooks around the user's prompt commands. Takes the first and the last, which may be empty, and the form.
__office_recorder_wrap() {
    local command hook index=0 newline=$'\n' others=() all=("${PROMPT_COMMAND[@]}")
    for command in "${all[0]}" "${all[@]:1}"; do
        for hook in "${__office_recorder_hooks[@]}"; do
            command=${command//"$hook$newline"/}
            command=${command//"$newline$hook"/}
            [[ $command != "$hook" ]] || command=''
            command=${command//"$hook"/:}
        done
        [[ $index != 0 && -z $command ]] || others[index++]=$command
        ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || break
    done
    [[ -z $1 ]] || others[0]=$1${others[0]:+$newline}${others[0]}
    if [[ $3 == array ]]; then
        PROMPT_COMMAND=("${others[@]}" ${2:+"$2"})
        return
    fi
    local IFS=$newline declaration
    declaration=$(builtin declare -p PROMPT_COMMAND)
    builtin unset -v PROMPT_COMMAND
    PROMPT_COMMAND=${others[*]}${2:+$newline}$2
    [[ ${declaration%% PROMPT_COMMAND*} != *x* ]] || builtin export PROMPT_COMMAND
}

# From bash 5.1 we are an element of our own at the end of the array: the user's string stays as it is, can be set
# anew, and sees the command's PIPESTATUS. We also come first where that is not enough.
__office_recorder_place() {
    local first=${__office_recorder_hooks[1]} last=${__office_recorder_hooks[2]} form=string attributes='' all
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || form=array attributes=${PROMPT_COMMAND[*]@a}
    [[ $__office_recorder_placed != "$attributes:${PROMPT_COMMAND[*]}" && $attributes != *r* ]] || return 0
    all=$(builtin set) __office_recorder_history=''
    [[ $all != *'history -'[aw]* ]] || __office_recorder_history+=writes
    [[ $all != *'history -'[nr]* ]] || __office_recorder_history+=reads
    # Bash exports no array. One that has other programs' elements would not be exported without us either.
    [[ $attributes != *x* || ${#PROMPT_COMMAND[@]} -gt 2 ]] || form=string
    if [[ -n $__bp_imported ]]; then
        # bash-preexec must be both first and last, and calls its own list.
        first='' last=''
        [[ ${precmd_functions[*]} == *__office_recorder_* ]] || precmd_functions+=(__office_recorder_precmd)
    elif [[ -n $__office_recorder_trap && $__office_recorder_history != *reads* ]]; then
        # The user's DEBUG trap would take anything after their last prompt command for the next line.
        last=''
    elif [[ $form == array && -z $__office_recorder_history ]]; then
        first=''
    fi
    __office_recorder_wrap "$first" "$last" "$form"
    [[ -z $attributes ]] || attributes=${PROMPT_COMMAND[*]@a}
    __office_recorder_placed=$attributes:${PROMPT_COMMAND[*]}
}

# Gets ready for the next line. Takes the latest entry, if that is known.
__office_recorder_ready() {
    local ours='${__office_recorder_ps0+${__office_recorder_ps0@P}}'
    __office_recorder_mark=${1:-$(__office_recorder_latest)} __office_recorder_folder=$PWD
    __office_recorder_allow_repeats
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || return 0
    [[ $PS0 != *"$ours"* ]] || builtin printf -v PS0 %s "${PS0//"$ours"/}"
    if builtin shopt -q promptvars && [[ ${PS0@a} != *x* ]]; then
        builtin printf -v PS0 %s "$ours$PS0"
    fi
}

# The prompt command. Takes its place (first, last or listed), the status, and at the first prompt the DEBUG trap.
__office_recorder_prompt() {
    local options=${-//[^au]/} latest=''
    builtin set +au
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
            __office_recorder_ready "$latest"
        fi
    fi
    [[ -z $options ]] || builtin set "-$options"
    return "$2"
}

__office_recorder_precmd() {
    { __office_recorder_prompt listed "$?" && :; } >/dev/null 2>&1
}

__office_recorder_load() {
    local options=${-//[^au]/} name form=string IFS=$'\n'
    builtin set +au
    # Every variable is an array, since `set -a` does not export those.
    for name in lines mark folder count history placed reported trap first last ps0; do
        builtin eval "__office_recorder_$name+=()"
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
        form=array
    fi
    if builtin printf -v PROMPT_COMMAND %s "$PROMPT_COMMAND"; then
        __office_recorder_wrap "${__office_recorder_hooks[1]}" "${__office_recorder_hooks[0]}" "$form"
    fi
    # shellcheck disable=SC2046
    [[ $options != *a* ]] || builtin export -fn $(builtin compgen -A function __office_recorder_)
    [[ -z $options ]] || builtin set "-$options"
}

if [[ $- == *i* ]]; then
    { __office_recorder_load || :; } 2>/dev/null
fi
