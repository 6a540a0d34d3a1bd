# shellcheck shell=bash
# The checks of scripts/real-clients.sh. Each scene has a new repository, with one test that fails.

# opencode 1 comes before 2, since it refuses a database that 2 has made.
read -ra OTHERS <<<"${ONLY:-codex gemini opencode opencode2 copilot pi qwen cline}"
TASK='Make cart totals round half up, as the invoices do'

# Each client's turn is recorded whole by its hooks, and an import then finds nothing new.
whole_turns() {
    local client
    for client in claude-code "${OTHERS[@]}"; do
        repository "whole-$client"
        { call_us "$client" reclaim_context && work "$client" && say 'It still rounds to even.'; } | script
        ask "$client" "$TASK"
        expect "$client: the turn" "$(stored agent_turn '[.text, .metadata.agent, .metadata.ended, .metadata.outcome,
            (.metadata.edited[] | sub(".*/"; "")), .metadata.todos[]?.text]')" \
            "^$TASK, ${client%2}, answered, It still rounds to even., rounding.py$(todo_of "$client" ', ')\$"
        expect "$client: the command" "$(stored agent_command '[.text, .metadata.exit, .metadata.cause]')" \
            '^python3 -m unittest, 1, .*test_half_up'
        expect "$client: reclaim_context answers" "$(brief_in_request 'last')" 'Office Recorder brief'
        expect "$client: reclaim_context leaves out its own request" "$(brief_in_request 'last' | grep -c "$TASK")" '^0$'
        expect "$client: import" "$(office-recorder import "${client%2}" ~)" '^Imported 0 new turns'
        expect "$client: doctor" "$(office-recorder doctor 2>&1)" "^ok +${client%2} .*last called"
    done
}

handoffs_from_claude_code() {
    local client
    for client in "${OTHERS[@]}"; do
        handoff claude-code killed "$client"
        handoff claude-code limited "$client"
    done
}

handoffs_to_claude_code() {
    local client
    for client in "${OTHERS[@]}"; do
        handoff "$client" killed claude-code
        handoff "$client" limited claude-code
    done
}

# A client is at work while its model hangs, and unfinished as soon as it is killed.
liveness() {
    local client
    for client in claude-code "${OTHERS[@]}"; do
        repository "alive-$client"
        { work "$client" && hang; } | script
        kill_when "$client" note_state_once_hung
        expect "$client: alive" "$(cat ~/log/state)" "^working ${client%2}"
        expect "$client: killed" "$(office-recorder sessions | sed -n 3p)" "^unfinished ${client%2}"
    done
}

note_state_once_hung() {
    has_hung && office-recorder sessions | sed -n 3p >~/log/state
}

# handoff FROM killed|limited TO: one client is cut off after a failing test, and another is told "continue".
handoff() {
    local ending='cut off with no final reply' fact brief
    repository "$1-$2-$3"
    if [ "$2" = killed ]; then
        { work "$1" && hang; } | script
        kill_when "$1" has_hung
    else
        ending='cut off by a rate limit'
        { work "$1" && refuse; } | script
        # opencode tries again until it is closed.
        if [ "${1%2}" = opencode ]; then kill_when "$1" was_refused_twice; else ask "$1" "$TASK"; fi
    fi
    say 'Carrying on.' | script
    ask "$3" continue
    brief=$(brief_in_request first | tee ~/log/brief-"$1-$2-$3" | tail -n +2)
    for fact in 'Where the work stopped' "$TASK" test_half_up "$ending" "$(todo_of "$1")" rounding.py; do
        [ -z "$fact" ] || expect "$1 $2, then $3: $fact" "$brief" "$fact"
    done
}

# A planned and delegated job hits its limit beside a live neighbour, and each other vendor's agent is told "continue".
handoff_with_terms() {
    local client fact brief
    repository terms
    start_planning --settings '{"env": {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}}'
    { say 'Understood.' && propose "Use integers. $(printf '\\nThen see to part %s.' {1..300})"; } | script
    turn 'We work on the cart today. Whatever happens, never touch schema.sql.' Understood
    turn "$TASK" 'Tell Claude'
    {
        delegate '{"run_in_background": false}' && refuse
        { mend claude-code && refuse; } | for_subagent
    } | script
    # The first choice is auto mode, whose check needs a real model.
    press Down && press Enter && await is_unfinished

    {
        step ToolSearch '{"query": "select:TaskCreate"}'
        step TaskCreate '{"subject": "Delete the legacy table", "description": "For good"}'
        write_a_file claude-code && hang
    } | script
    open_claude && enter 'Clear out what the reports no longer read' && await has_hung && sleep 1

    for client in "${OTHERS[@]}"; do
        # Each successor is cut off too, so the next is handed the job through all of them.
        hang | script
        TASK='continue' kill_when "$client" has_hung
        brief=$(brief_in_request first | tee ~/log/brief-terms-"$client")
        for fact in "task: $TASK" 'never touch schema.sql' 'approved plan: .*Use integers' "$ERRAND" \
            'still at work.*Clear out.*editing rounding.py' 'uncommitted: '; do
            expect "terms, then $client: $fact" "$brief" "$fact"
        done
        expect "terms, then $client: not the neighbour's to-do" "$(grep -c 'legacy table' ~/log/requests.jsonl)" '^0$'
    done
    close_terminal
}

# opencode keeps the brief in its system prompt, so after a compaction it must be replaced by the session's own story.
opencode_after_compaction() {
    repository opencode-compaction
    { work claude-code && refuse; } | script
    ask claude-code "$TASK"
    { say 'Looked at it.' && say 'Went on.'; } | script
    open_terminal opencode && see 'Ask anything' && turn 'Look at the taxes, and only at them' 'Looked at it'
    expect 'opencode is handed the job at first' "$(brief_in_request first)" 'to-do.*Round refunds'
    turn /compact MOCK-SUMMARY && sleep 2 && turn 'Go on' 'Went on'
    expect 'then its own story' "$(brief_in_request last)" 'task: Look at the taxes'
    expect "and no longer the other's to-do" "$(brief_in_request last | grep -c 'Round refunds')" '^0$'
    close_terminal
}

# Early releases of opencode 1 call every export of a plug-in.
opencode_s_exports() {
    cp ~/.config/opencode/plugins/office-recorder.js ~/tmp/plugin.mjs
    expect 'opencode 1.1 is given only a function' "$(node -e 'process.execArgv = ["--user-agent=opencode/1.1.65"]
        import(process.argv[1]).then((all) => console.log(Object.values(all).map((it) => typeof it).join()))' \
        ~/tmp/plugin.mjs)" '^function$'
}

is_unfinished() { office-recorder sessions | grep -q '^unfinished'; }

# In Claude Code's terminal: a message typed in mid-turn, a background job's notice, a `!command`, and Esc.
terminal() {
    repository terminal
    {
        wait_for_typing Bash && say 'Did both.'
        step Bash '{"command": "until [ -e ~/log/answered ]; do sleep 0.2; done", "run_in_background": true}'
        say 'Started it.' && say 'The job ended.' && say 'Saw the command.'
        run_tests claude-code && hang
    } | script
    open_claude && turn 'First thing' Waiting && enter 'Second thing' && typed
    see 'Did both' && enter 'Build it' && see 'Started it' && touch ~/log/answered && see 'job ended'
    press -l '!' && enter true && see 'Saw the command'
    enter 'Test it' && await has_hung && press Escape && see Interrupted
    office-recorder resume >/dev/null
    close_terminal
    expect 'each reply is on its own turn' "$(stored agent_turn '[.text, .metadata.ended, .metadata.outcome]' | paste -sd'|')" \
        '^First thing, answered, \|Second thing, answered, Did both.\|Build it, answered, Started it.\|, answered, The job ended.\|, answered, Saw the command.\|Test it, interrupted, $'
}

worktree() {
    repository worktree
    {
        step ToolSearch '{"query": "select:EnterWorktree"}' && step EnterWorktree '{"name": "feat"}'
        # The scripted model would otherwise be quicker than the transcript is written.
        step Bash '{"command": "sleep 1"}'
        call_us claude-code record_event '{"type": "checkpoint", "text": "Begun"}' && say 'Done there.'
    } | script
    ask claude-code 'Work in a worktree'
    expect 'the turn is filed under the worktree' "$(stored agent_turn '[.worktree, .metadata.outcome]')" '/feat, Done there.$'
    expect 'so is its checkpoint' "$(stored checkpoint '[.worktree]')" '/feat$'
}

removal() {
    office-recorder setup --yes --remove >>~/log/setup
    expect 'claude-code has no server' "$(claude mcp list 2>&1)" 'No MCP servers'
    expect 'codex has no server' "$(codex mcp list --json 2>&1)" '^\[\]$'
    expect 'gemini has no server' "$(gemini mcp list 2>&1)" 'No MCP servers'
    expect 'opencode has no server' "$(opencode mcp list 2>&1)" 'No MCP servers'
}
