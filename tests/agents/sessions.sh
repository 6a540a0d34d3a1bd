# shellcheck shell=bash
# Scenes of whole sessions: compactions, forks, rewinds, plans, dialogs and subagents.

claude_two_sessions() {
    repository claude-two-sessions
    { say 'Left one.' && say 'Right one.' && say 'Left two.' && say 'Scripted one.'; } | script
    open_claude && turn 'Left first' 'Left one'
    open_claude && turn 'Right first' 'Right one'
    tmux last-window && turn 'Left second' 'Left two'
    ask claude-code 'From a script'
    close_terminal
    turns_are 'Left first' 'Right first' 'Left second' 'From a script (scripted)'
}

claude_killed() {
    repository claude-killed
    { say 'Looked at it.' && hang; } | script
    open_claude && turn 'Look at the cart' 'Looked at it' && sleep 1 && state_is waiting
    enter "$TASK" && await script_is_done && state_is working
    kill -KILL "$(tmux display-message -p '#{pane_pid}')" && await is_last_window && state_is unfinished
    close_terminal
}

# Each client asks whether it may run a command, which then takes a while.
permissions() {
    local slow='rm test_cart.py; sleep 30'
    repository claude-permission && step Bash "{\"command\": \"$slow\"}" | script
    open_claude --permission-mode default --allowedTools Read && allow 'Do you want'
    repository codex-permission
    codex_step exec_command "{cmd: '$slow', sandbox_permissions: 'require_escalated', justification: 'Remove it?'}" | script
    open_codex --ask-for-approval on-request && allow 'tell Codex'
    repository gemini-permission && step run_shell_command "{\"command\": \"$slow\"}" | script
    open_terminal gemini --model gemini-2.5-pro && see 'Type your message' && allow Allow
    repository copilot-permission && step bash "{\"command\": \"$slow\", \"description\": \"Remove\"}" | script
    open_terminal copilot && see 'trust|commands' && press Enter && sleep 2 && allow 'Do you want'
    repository opencode-permission && step bash "{\"command\": \"$slow\", \"description\": \"Remove\"}" | script
    open_terminal env OPENCODE_PERMISSION='{"bash": "ask"}' opencode && see 'Ask anything' && allow 'Allow once'
}

allow() {
    turn "$TASK" "$1" && sleep 2 && state_is waiting
    press Enter && await test ! -e test_cart.py && state_is working
    close_terminal
}

# A compaction by hand, and then one in mid-turn.
claude_compaction() {
    repository claude-compaction
    {
        say 'Looked at it.' && say '<analysis>Thinking.</analysis><summary>The cart rounds to even.</summary>'
        say 'Ready.' && run_tests claude-code | filling_the_context
        say '<summary>The test of halves fails.</summary>' && mend claude-code && say 'Mended it.'
    } | script
    open_claude && turn 'Look at the cart' 'Looked at it' && turn '/compact keep the rounding' Compacted
    turn 'Get ready' 'Ready\.' && turn "$TASK" 'Mended it'
    close_terminal
    turns_are 'Look at the cart' 'Get ready' "$TASK"
    kept 'The cart rounds to even' 'The test of halves fails'
}

# One session is resumed, forked in both ways, and cleared. It has a message that was typed in mid-turn.
claude_fork() {
    repository claude-fork
    {
        wait_for_typing Bash && say 'Did both.'
        say 'Resumed it.' && say 'Forked it.' && say 'Branched it.' && say 'Cleared it.'
    } | script
    open_claude && turn 'First thing' Waiting && enter 'Second thing' && typed
    see 'Did both' && leave /exit
    open_claude -c && turn 'After resuming' 'Resumed it' && leave /exit
    open_claude -c --fork-session && turn 'In the fork' 'Forked it'
    turn /branch 'Branched session' && turn 'In the branch' 'Branched it'
    enter /clear && turn 'After clearing' 'Cleared it' && leave /exit
    turns_are 'First thing' 'Second thing' 'After resuming' 'In the fork' 'In the branch' 'After clearing'
}

# A message that is typed during the last reply, or just before Esc, waits for a turn of its own.
claude_queue() {
    repository claude-queue
    {
        say 'Did the first.' | once_typed && say 'Did the second.' && hang && say 'Did the fourth.'
    } | script
    open_claude && enter 'First thing' && enter 'Second thing' && typed && see 'Did the second'
    enter 'Third thing' && await has_hung && enter 'Fourth thing' && press Escape && see 'Did the fourth'
    close_terminal
    expect 'each reply is on its own turn' "$(stored agent_turn '[.text, .metadata.outcome]' | paste -sd'|')" \
        '^First thing, Did the first.\|Second thing, Did the second.\|Third thing, \|Fourth thing, Did the fourth.$'
}

claude_rewind() {
    repository claude-rewind
    { say 'Looked at it.' && write_a_file claude-code && say 'Took the wrong way.' && say 'Took the right way.'; } | script
    open_claude && turn 'Look at the cart' 'Looked at it' && turn 'Use floats' 'wrong way'
    press Escape && sleep 0.2 && tmux send-keys Escape && see Rewind && press Up && press Enter
    see 'Restore conversation' && press Enter && press C-u && turn 'Use integers' 'right way'
    close_terminal
    turns_are 'Look at the cart' 'Use floats (rewound)' 'Use integers'
}

# A plan is rejected with typed words, and the next is approved.
claude_plan() {
    repository claude-plan
    start_planning
    { propose 'Use floats.' && propose 'Use integers.' && mend claude-code && say 'Followed the plan.'; } | script
    turn "$TASK" 'Tell Claude' && press Down && press Down && enter 'No floats for money'
    see 'Use integers' && see 'Tell Claude' && press Enter && see 'Followed the plan'
    close_terminal
    kept 'Use floats' 'No floats for money' 'Use integers' approved
}

claude_plan_in_new_context() {
    repository claude-plan-in-new-context
    start_planning --settings '{"showClearContextOnPlanAccept": true}'
    { propose 'Use integers.' && mend claude-code && say 'Followed the plan.'; } | script
    turn "$TASK" 'clear context' && press Enter && see 'Followed the plan'
    close_terminal
    kept 'Use integers' 'Followed the plan' cart.py
}

# A choice, a typed answer, a tool refused with words, one allowed with words, and a pasted block.
claude_dialogs() {
    repository claude-dialogs
    {
        question claude-code 'Which way do halves go?' && question claude-code 'And for refunds?'
        step Bash '{"command": "rm test_cart.py"}' && step Bash '{"command": "touch notes.txt"}' && say 'All settled.'
        say 'Read the paste.'
    } | script
    open_claude --permission-mode default --allowedTools Read
    turn "$TASK" 'halves go' && press Enter
    see 'for refunds' && press Down && press Down && enter 'Away from zero'
    see 'Do you want to proceed' && press Up && press Tab && enter 'Never delete a test'
    see 'touch notes' && see 'Do you want to proceed' && press Tab && enter 'But keep it short' && see 'All settled'
    press -l 'Explain this: ' && seq -f 'pasted line %g' 30 | tmux load-buffer - && tmux paste-buffer -p
    turn ' and be brief' 'Read the paste'
    close_terminal
    kept 'halves go' 'Away from zero' 'Never delete a test' 'But keep it short' 'pasted text'
}

claude_subagent() {
    repository claude-subagent
    {
        run_tests claude-code && delegate '{"run_in_background": false}' && say 'The helper mended it.'
        subagent_works claude-code
    } | script
    # Otherwise every subagent of a terminal runs in the background.
    open_claude --settings '{"env": {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}}' && turn "$TASK" 'helper mended it'
    close_terminal
    turns_are "$TASK"
    kept "$ERRAND" 'Halves now round up' cart.py
}

claude_background_subagent() {
    repository claude-background-subagent
    {
        run_tests claude-code && delegate '{"run_in_background": true}' && say 'Started a helper.'
        say 'The helper mended it.' && step Bash '{"command": "sleep 2"}' | for_subagent && subagent_works claude-code
    } | script
    open_claude && turn "$TASK" 'helper mended it'
    close_terminal
    kept "$ERRAND" 'Halves now round up' cart.py
}

claude_team() { repository claude-team && lead_a_team in-process; }

# The member is a process of its own, with its own session.
claude_team_in_panes() { repository claude-team-in-panes && lead_a_team tmux; }

lead_a_team() {
    {
        delegate '{"name": "mender"}' && say 'Started a member.' && say 'The member mended it.'
        {
            step Bash '{"command": "sleep 2"}' && step ToolSearch '{"query": "select:SendMessage"}'
            step SendMessage '{"to": "team-lead", "summary": "Begun", "message": "I have found the fault."}'
        } | for_subagent
        subagent_works claude-code
    } | script
    open_claude --teammate-mode "$1" \
        --settings '{"env": {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}, "permissions": {"allow": ["Bash"]}}'
    turn "$TASK" 'member mended it' && await script_is_done
    close_terminal
    kept "$ERRAND" 'I have found the fault' 'member mended it'
}

claude_goal() {
    repository claude-goal
    { mend claude-code && say 'Reached the goal.' && hang; } | script
    open_claude && turn '/goal All the tests pass' 'Reached the goal'
    close_terminal
    turns_are '/goal All the tests pass'
}

# An app that is built on the SDK names itself in the environment, and sends prompts as lines of JSON.
claude_app() {
    repository claude-app
    local app
    for app in sdk-ts claude-vscode claude-desktop; do
        say 'Answered it.' | script
        jq -nc --arg app "$app" '{type: "user", message: {role: "user", content: "From \($app)"}}' |
            CLAUDE_CODE_ENTRYPOINT=$app claude --input-format stream-json --output-format stream-json --verbose \
                >>~/log/clients 2>&1
    done
    turns_are 'From sdk-ts' 'From claude-vscode' 'From claude-desktop'
}

# It takes up to a minute and a half, until the task is due.
claude_loop() {
    repository claude-loop
    {
        step ToolSearch '{"query": "select:CronCreate"}'
        step CronCreate '{"cron": "* * * * *", "prompt": "Check the build", "recurring": true}'
        say 'Scheduled it.' && say 'The build is fine.'
    } | script
    open_claude && turn '/loop 1m Check the build' 'Scheduled it' && see 'build is fine'
    close_terminal
    kept 'Scheduled it' 'build is fine'
}

codex_two_sessions() {
    repository codex-two-sessions
    { say 'Left one.' && say 'Right one.' && say 'Scripted one.'; } | script
    open_codex && turn 'Left first' 'Left one'
    open_codex && turn 'Right first' 'Right one'
    ask codex 'From a script'
    close_terminal
    turns_are 'Left first' 'Right first' 'From a script (scripted)'
}

# By default one server runs the sessions of all terminals, and outlives them. It stays for the scenes after this one.
codex_shared_server() {
    repository codex-shared-server
    sed -i 's/daemon_auto_start = false/daemon_auto_start = true/' ~/.codex/config.toml
    { say 'Left one.' && say 'Right one.'; } | script
    open_codex && await test -S ~/.codex/app-server-control/app-server-control.sock && sleep 10
    turn 'Left first' 'Left one' && open_codex && sleep 5 && turn 'Right first' 'Right one' && sleep 1 && state_is waiting
    kill -KILL "$(tmux display-message -p '#{pane_pid}')" && sleep 1 && state_is 'done'
    expect "${PWD##*/}: the other" "$(office-recorder sessions --json | jq -r '.sessions[1].state')" waiting
    close_terminal
}

codex_compaction() {
    repository codex-compaction
    {
        say 'Looked at it.' && say 'The cart rounds to even.' && run_tests codex | filling_the_context
        say 'The test of halves fails.' && mend codex && say 'Mended it.'
    } | script
    open_codex && turn 'Look at the cart' 'Looked at it' && turn /compact '[Cc]ompacted' && turn "$TASK" 'Mended it'
    close_terminal
    turns_are 'Look at the cart' "$TASK"
    kept 'The test of halves fails'
}

codex_fork() {
    repository codex-fork
    {
        codex_step exec_command '{cmd: "sleep 4"}' 'Waiting.' && say 'Did both.' && say 'Resumed it.' && say 'Forked it.'
    } | script
    open_codex && turn 'First thing' Waiting && turn 'Second thing' 'Did both' && leave /quit
    open_codex resume --last && turn 'After resuming' 'Resumed it' && leave /quit
    open_codex fork --last && turn 'In the fork' 'Forked it'
    close_terminal
    turns_are 'First thing' 'Second thing' 'After resuming' 'In the fork'
}

codex_rewind() {
    repository codex-rewind
    { say 'Looked at it.' && write_a_file codex && say 'Took the wrong way.' && say 'Took the right way.'; } | script
    open_codex && turn 'Look at the cart' 'Looked at it' && turn 'Use floats' 'wrong way'
    press Escape && press Escape && press Enter && sleep 4 && press C-u && turn 'Use integers' 'right way'
    close_terminal
    turns_are 'Look at the cart' 'Use floats (rewound)' 'Use integers'
}

# Only plan mode may ask questions.
codex_plan() {
    repository codex-plan
    {
        question codex 'Which way do halves go?' && question codex 'And for refunds?'
        say $'Here is my plan.\n<proposed_plan>\n# Rounding\n\n1. Use integers.\n2. Run the tests.\n</proposed_plan>'
        mend codex && say 'Followed the plan.'
    } | script
    open_codex && press BTab && turn "$TASK" 'halves go' && press Enter
    see 'for refunds' && press Tab && enter 'Away from zero' && see 'Implement this plan' && press Enter
    see 'Followed the plan'
    close_terminal
    kept 'halves go' 'Away from zero' 'Use integers' approved
}

codex_refusal() {
    repository codex-refusal
    {
        codex_step exec_command '{cmd: "rm test_cart.py", sandbox_permissions: "require_escalated", justification: "Remove it?"}'
        say 'Kept the test.'
    } | script
    open_codex --ask-for-approval on-request && turn "$TASK" 'tell Codex' && press Escape
    turn 'Never delete a test' 'Kept the test'
    close_terminal
    turns_are "$TASK" 'Never delete a test'
}

codex_goal() {
    repository codex-goal
    { say 'Began it.' && mend codex && say 'Reached the goal.' && hang; } | script
    open_codex && turn '/goal All the tests pass' 'Reached the goal'
    close_terminal
    kept 'All the tests pass' 'Reached the goal'
}

# One check outlasts its command's first wait, and another outlasts the wait of the script that runs it.
codex_slow_check() {
    repository codex-slow-check
    local check='cmd: "sleep 2; python3 -m unittest"'
    {
        javascript "const r = await tools.exec_command({$check, yield_time_ms: 250}); text(r); store('id', r.session_id)"
        codex_step write_stdin '{session_id: load("id"), chars: "", yield_time_ms: 9000}' && mend codex
        javascript $'// @exec: {"yield_time_ms": 250}\n'"text(await tools.exec_command({$check, yield_time_ms: 9000}))"
        step wait '{"cell_id": "4", "yield_time_ms": 9000}' && say 'They pass now.'
    } | script
    ask codex "$TASK"
    expect 'both checks have their status' "$(stored agent_command '[.metadata.exit]' | xargs)" '^1 0$'
}

codex_subagent() {
    repository codex-subagent
    {
        run_tests codex
        {
            step spawn_agent "{\"task_name\": \"mender\", \"message\": \"$ERRAND\", \"fork_turns\": \"all\"}"
            step wait_agent '{"timeout_ms": 20000}'
        } | jq -c '.namespace = "collaboration"'
        say 'The helper mended it.' && subagent_works codex
    } | script
    ask codex "$TASK"
    kept "$ERRAND" 'Halves now round up' cart.py
}

gemini_session() {
    repository gemini-session
    {
        say 'Scripted one.' && question gemini 'Which way do halves go?'
        step invoke_agent "{\"agent_name\": \"generalist\", \"prompt\": \"$ERRAND\"}" && say 'The helper mended it.'
        { mend gemini && run_tests gemini && step complete_task '{"result": {"response": "The tests pass."}}'; } | for_subagent
        say 'Took the wrong way.' && say 'Took the right way.'
    } | script
    ask gemini 'From a script'
    open_terminal gemini --model gemini-2.5-pro --approval-mode yolo && see 'Type your message'
    turn "$TASK" 'halves go' && press Enter && see 'helper mended it' && turn 'Use floats' 'wrong way'
    turn /rewind Rewind && press Up && press Enter && press Enter && sleep 1 && press C-u
    turn 'Use integers' 'right way' && turn /compress '[Cc]ompress.*(tokens|not)'
    close_terminal
    turns_are 'From a script (scripted)' "$TASK" 'Use floats (rewound)' 'Use integers'
}

# opencode 2's hooks come from a server: its own with --standalone, and otherwise one that all its clients share.
# That one takes up killed sessions, so no scene that kills opencode 2 may come first.
opencode2_servers() {
    repository opencode2-servers
    { say 'Ran alone.' && say 'Ran in the service.' && run_tests opencode2 && hang; } | script
    ask opencode2 'From a script'
    echo 'From another script' | opencode2 run >>~/log/clients 2>&1
    open_terminal opencode2 && see 'Ask anything' && enter "$TASK" && await has_hung
    press Escape && press Escape && see interrupted && sleep 1
    expect 'runs are scripted, and Esc interrupts' "$(stored agent_turn '[.metadata.scripted, .metadata.ended]' | paste -sd'|')" \
        '^true, answered\|true, answered\|, interrupted$'
    close_terminal
    opencode2 service stop >>~/log/clients 2>&1
}

opencode_session() {
    repository opencode-session
    {
        say 'Scripted one.' && question opencode 'Which way do halves go?'
        step task "{\"description\": \"Mend rounding\", \"subagent_type\": \"general\", \"prompt\": \"$ERRAND\"}"
        say 'The helper mended it.' && subagent_works opencode
        say 'Took the wrong way.' && say 'Took the right way.' && say 'Forked it.'
    } | script
    ask opencode 'From a script'
    open_terminal opencode && see 'Ask anything'
    turn "$TASK" 'halves go' && press Enter && see 'helper mended it' && turn 'Use floats' 'wrong way'
    turn /undo reverted && press C-u && turn 'Use integers' 'right way' && turn /compact Compaction
    close_terminal
    echo 'In the fork' | opencode run --continue --fork >>~/log/clients 2>&1
    kept 'halves go' "$ERRAND" 'Halves now round up' 'Use integers' 'In the fork'
}

copilot_session() {
    repository copilot-session
    {
        say 'Scripted one.' && question copilot 'Which way do halves go?'
        step task "{\"name\": \"mender\", \"description\": \"Mend\", \"agent_type\": \"general-purpose\", \"prompt\": \"$ERRAND\"}"
        say 'The helper mended it.' && subagent_works copilot
        say '<overview>The rounding is mended.</overview>' && say 'Forked it.'
    } | script
    ask copilot 'From a script'
    open_terminal env COPILOT_ALLOW_ALL=true copilot --allow-all-tools && see 'commands' && sleep 1
    turn "$TASK" 'Even' && press Enter && see 'helper mended it' && turn /compact 'Compaction completed'
    turn /fork '[Ff]orked' && turn 'In the fork' 'Forked it'
    close_terminal
    turns_are 'From a script (scripted)' "$TASK" 'In the fork'
}

# A message typed in mid-turn, a compaction, a step back in the tree, and Esc.
pi_session() {
    repository pi-session
    {
        wait_for_typing bash && say 'Did both.'
        mend pi && say 'Mended it.' && say 'Took the wrong way.' && say 'Took the right way.' && hang
    } | script
    open_terminal pi && see 'pi-session' && turn 'First thing' Waiting && enter 'Second thing' && typed
    see 'Did both' && turn "$TASK" 'Mended it' && turn /compact '[Cc]ompacted' && turn 'Use floats' 'wrong way'
    sleep 1 && state_is waiting
    turn /tree 'Session Tree' && press Up && press Enter && see 'No summary' && press Down && press Enter
    sleep 2 && press C-u && turn 'Use integers' 'right way'
    enter 'Test it' && await has_hung && press Escape && see '[Aa]borted'
    close_terminal
    turns_are 'First thing' 'Second thing' "$TASK" 'Use floats (rewound)' 'Use integers' 'Test it'
    kept MOCK-SUMMARY
    expect 'why' "$(office-recorder why cart.py:2)" "$TASK"
}

# A question, a plan, a subagent, a compaction and a rewind.
qwen_session() {
    repository qwen-session
    {
        question qwen 'Which way do halves go?'
        step exit_plan_mode '{"plan": "Use integers."}'
        step agent "{\"description\": \"Mend\", \"prompt\": \"$ERRAND\", \"subagent_type\": \"general-purpose\", \"run_in_background\": false}"
        mend qwen && run_tests qwen && say 'The test passes now.' && say 'Mended it.'
        say 'Took the wrong way.' && say 'Took the right way.'
    } | script
    open_terminal qwen --approval-mode plan --allowed-tools run_shell_command,agent && see 'Type your message'
    turn "$TASK" 'halves go' && press Enter && see 'Use integers' && see 'auto-accept' && press Down && press Enter
    see 'Mended it' && turn 'Use floats' 'wrong way' && sleep 1 && state_is waiting
    turn /rewind 'Rewind' && press Enter && sleep 1 && press Enter && sleep 2 && press C-u
    turn 'Use integers now' 'right way'
    say '<state_snapshot>The cart rounds half up.</state_snapshot>' | script
    turn /compress '[Cc]ompress(ed|ion)' && sleep 2
    close_terminal
    turns_are "$TASK" 'Use floats (rewound)' 'Use integers now'
    kept 'halves go' 'Use integers' approved "$ERRAND" 'passes now' 'rounds half up'
    expect 'why' "$(office-recorder why cart.py:2)" "$TASK"
}

# A prompt on the command line, a command of the user's own, a refusal, Esc and a branch.
qwen_stopped() {
    repository qwen-stopped
    mkdir -p .qwen/commands && echo 'Review {{args}} with care.' >.qwen/commands/look.md
    {
        say 'Scripted it.' && say 'Looked at it.' && step run_shell_command '{"command": "rm test_cart.py"}'
        hang && say 'Branched it.'
    } | script
    qwen 'From a script' >>~/log/clients 2>&1
    open_terminal qwen --approval-mode default && see 'Type your message' && turn '/look the cart' 'Looked at it'
    turn 'Remove the test' 'Allow execution' && press Escape && sleep 2
    enter 'Think it over' && await has_hung && press Escape && sleep 2 && state_is waiting
    press C-u && turn /branch 'Branched conversation' && turn 'In the branch' 'Branched it'
    close_terminal
    turns_are 'From a script (scripted)' '/look the cart' 'Remove the test' 'Think it over' 'In the branch'
    expect 'their ends' "$(stored agent_turn '[.metadata.ended]' | xargs)" '^answered answered interrupted interrupted answered$'
}

# Without `--act`, only a tool can end the turn.
cline_submission() {
    repository cline-submission
    { say 'Thinking aloud.' && step submit_and_exit '{"summary": "Mended the rounding.", "verified": true}'; } | script
    CLINE_SESSION_BACKEND_MODE=local cline "$TASK" >>~/log/clients 2>&1
    expect 'the turn' "$(stored agent_turn '[.text, .metadata.ended, .metadata.outcome]')" "^$TASK, answered, Mended the rounding.\$"
}

# It may open with an advertisement.
open_cline() { open_terminal cline && see 'Auto-approve' && sleep 2 && press Escape; }

# A question, a subagent and a compaction, and then a second terminal that shares the first one's daemon.
cline_session() {
    repository cline-session
    {
        question cline 'Which way do halves go?'
        step spawn_agent "{\"systemPrompt\": \"You mend.\", \"task\": \"$ERRAND\"}"
        mend cline && run_tests cline && say 'The test passes now.' && say 'Mended it.' && say 'Looked at it.'
        say 'Right one.' && say 'Left two.'
    } | script
    open_cline && turn "$TASK" 'To even' && press Enter && see 'Mended it'
    turn 'Look at the taxes' 'Looked at it' && turn /compact '[Cc]ompact(ed|ion)' && sleep 2 && state_is waiting
    open_cline && turn 'Right first' 'Right one'
    tmux last-window && turn 'Left second' 'Left two'
    close_terminal
    sleep 2
    turns_are "$TASK" 'Look at the taxes' 'Right first' 'Left second'
    kept 'halves go' "$ERRAND" 'passes now' MOCK-SUMMARY
    expect 'two sessions, and neither lives on with the daemon' \
        "$(office-recorder sessions --json | jq -r '[.sessions[].state] | join(" ")')" '^done done$'
    expect 'why' "$(office-recorder why cart.py:2)" "$TASK"
}
