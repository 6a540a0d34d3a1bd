# shellcheck shell=bash
# What the checks and scenes share: a repository, the model's script, a terminal, and what is expected of the record.

repository() {
    git init -q -b main ~/code/"$1" && cd ~/code/"$1" || exit
    printf 'def total(cents):\n    return round(cents / 100)\n' >cart.py
    printf 'import unittest, cart\nclass Totals(unittest.TestCase):\n    def test_half_up(self):\n' >test_cart.py
    printf '        self.assertEqual(cart.total(250), 3)\n' >>test_cart.py
    # Repositories that begin with the same commit would be one project.
    git add . && git commit -qm 'Add the cart' -m "$1"
}

# script <STEPS: what the model does next. Its log of requests begins anew.
script() {
    cat ~/log/requests.jsonl >>~/log/all-requests.jsonl
    : >~/log/requests.jsonl
    rm -f ~/log/script.hung
    cat >~/log/script
}

# kill_when CLIENT CONDITION...: gives the client the task, and kills its process group once the condition holds.
kill_when() {
    set -m
    ask "$1" "$TASK" &
    set +m
    local client=$!
    await "${@:2}"
    # Claude Code writes its transcript a tenth of a second behind its work.
    sleep 1
    kill -KILL -- "-$client"
    wait "$client" 2>/dev/null
}

was_refused_twice() { [ "$(grep -c '"status": 429' ~/log/requests.jsonl)" -ge 2 ]; }

# brief_in_request first|last: the last brief in that request, of those that the script answered.
brief_in_request() {
    jq -sr "map(select(.step.say | startswith(\"MOCK-SUMMARY\") | not)) | $1"' | [.body | .. | strings |
        select(contains("# Office Recorder brief"))] | last // "" | .[index("# Office Recorder brief") // 0:] |
        split("\n\n")[0] | sub("</(hook_context|system-reminder)>.*"; ""; "s")' ~/log/requests.jsonl
}

# stored TYPE FIELDS: one line for each such event of the current repository, oldest first.
stored() {
    office-recorder recent --project . --type "$1" --json | jq -r ".events | reverse[] | $2 | join(\", \") | gsub(\"\n\"; \" \")"
}

# expect WHAT TEXT PATTERN
expect() {
    if grep -qE -- "$3" <<<"$2"; then
        echo "ok    $1"
    else
        printf 'FAIL  %s: expected /%s/ in:\n%s\n' "$1" "$3" "$2"
        failures=$((failures + 1))
    fi
}

# await CONDITION...: what was to follow it is left out if it never holds, so that is a failure too.
await() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.2
    done
    echo "FAIL  ${PWD##*/}: gave up waiting for: $*"
    failures=$((failures + 1))
    return 1
}

shows() { tmux capture-pane -p | grep -qE "$1"; }
see() { await shows "$1"; }
# The client takes keys that come close together for a paste.
press() { sleep 1 && tmux send-keys "$@"; }
enter() { press -l "$1" && press Enter; }

state_is() { expect "${PWD##*/}: $1" "$(office-recorder sessions --json | jq -r '.sessions[0].state')" "^$1\$"; }

# turns_are REQUEST...: this repository has these turns, in this order, and no others.
turns_are() {
    local stored
    office-recorder sessions >/dev/null
    stored=$(jq -rs --arg folder "$PWD" 'map(select(.type == "agent_turn" and .path == $folder)) | group_by(.id) | map(last)
        | sort_by(.timestamp)[] | .text + (.metadata | if .rewound then " (rewound)" elif .scripted then " (scripted)" else "" end)' \
        ~/.office-recorder/events/*.jsonl)
    expect "${PWD##*/}: its turns" "$(diff <(printf '%s\n' "$@") - <<<"$stored" && echo alike)" '^alike$'
}

# kept PATTERN...: each is shown in one of this repository's sessions.
kept() {
    local shown pattern
    shown=$(office-recorder sessions --json | jq -r '.sessions[].id' | xargs -n1 office-recorder show)
    for pattern in "$@"; do expect "${PWD##*/}: $pattern" "$shown" "$pattern"; done
}

# open_terminal COMMAND...: in a new window. The first window keeps the server alive between clients.
open_terminal() {
    tmux has-session 2>/dev/null || tmux new-session -d -x 140 -y 45 sleep infinity
    tmux new-window -c "$PWD" "$@"
}

close_terminal() {
    # Clients write their transcripts a little behind their work.
    sleep 1 && tmux kill-server && sleep 1
}

# leave COMMAND: ends the client as its user would.
leave() { enter "$1" && await is_last_window; }
is_last_window() { [ "$(tmux list-windows | wc -l)" = 1 ]; }

open_claude() {
    jq --arg folder "$PWD" '.projects[$folder].hasTrustDialogAccepted = true' ~/.claude.json >~/tmp/claude.json
    mv ~/tmp/claude.json ~/.claude.json
    [[ $* = *--allowedTools* ]] || set -- --allowedTools Bash,Edit "$@"
    [[ $* = *--permission-mode* ]] || set -- --permission-mode acceptEdits "$@"
    open_terminal claude "$@" && see 'accept edits|plan mode|for shortcuts|manual mode'
}

# Claude Code makes up the name of the plan's file, and tells it to the model in the first turn.
start_planning() {
    say 'Looked at it.' | script
    open_claude --permission-mode plan "$@" && turn 'Look at the cart' 'Looked at it'
    grep -om1 "$HOME/.claude/plans/[a-z-]*\.md" ~/log/requests.jsonl | head -1 >~/log/plan-file
}

open_codex() {
    grep -qF "\"$PWD\"" ~/.codex/config.toml || printf '\n[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml
    open_terminal codex "$@" && see "${PWD##*/}" && sleep 1
}

# turn PROMPT PATTERN: types the prompt, and waits until the screen shows the pattern.
turn() { enter "$1" && see "$2"; }
script_is_done() { [ ! -s ~/log/script ]; }
has_hung() { test -e ~/log/script.hung; }
# The client must have taken the message in before the agent goes on.
typed() { sleep 1 && touch ~/log/typed; }
