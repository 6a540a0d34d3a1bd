# shellcheck shell=bash
# Scenes of whole sessions in the terminals of Pi, Qwen Code and Cline.

# A message typed in mid-turn, a compaction, a step back in the tree, and Esc.
pi_session() {
    repository pi-session
    rm -f ~/log/typed
    {
        step bash '{"command": "until [ -e ~/log/typed ]; do sleep 0.2; done"}' 'Waiting.' && say 'Did both.'
        step edit '{"path": "cart.py", "edits": [{"oldText": "round(cents / 100)", "newText": "(cents + 50) // 100"}]}'
        say 'Mended it.' && say 'Took the wrong way.' && say 'Took the right way.' && echo '{"hang": true}'
    } | script
    open_terminal pi && see 'pi-session' && turn 'First thing' Waiting && enter 'Second thing' && touch ~/log/typed
    see 'Did both' && turn "$TASK" 'Mended it' && turn /compact '[Cc]ompacted' && turn 'Use floats' 'wrong way'
    sleep 1 && state_is waiting
    turn /tree 'Session Tree' && press Up && press Enter && see 'No summary' && press Down && press Enter
    sleep 2 && press C-u && turn 'Use integers' 'right way'
    enter 'Test it' && await test -e ~/log/script.hung && press Escape && see '[Aa]borted'
    close_terminal
    turns_are 'First thing' 'Second thing' "$TASK" 'Use floats (rewound)' 'Use integers' 'Test it'
    kept MOCK-SUMMARY
    expect 'why' "$(office-recorder why cart.py:2)" "$TASK"
}

# A question, a plan, a subagent, a compaction and a rewind.
qwen_session() {
    repository qwen-session
    {
        question claude-code 'Which way do halves go?' | jq -c 'select(.tool != "ToolSearch") | .tool = "ask_user_question"'
        step exit_plan_mode '{"plan": "Use integers."}'
        step agent "{\"description\": \"Mend\", \"prompt\": \"$ERRAND\", \"subagent_type\": \"general-purpose\", \"run_in_background\": false}"
        step read_file "{\"file_path\": \"$PWD/cart.py\"}" 'Looking.'
        step edit "{\"file_path\": \"$PWD/cart.py\", \"old_string\": \"return round(cents / 100)\", \"new_string\": \"return $FIX\"}"
        run_tests qwen && say 'The test passes now.' && say 'Mended it.'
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
        echo '{"hang": true}' && say 'Branched it.'
    } | script
    qwen 'From a script' >>~/log/clients 2>&1
    open_terminal qwen --approval-mode default && see 'Type your message' && turn '/look the cart' 'Looked at it'
    turn 'Remove the test' 'Allow execution' && press Escape && sleep 2
    enter 'Think it over' && await test -e ~/log/script.hung && press Escape && sleep 2 && state_is waiting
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
        step ask_question '{"question": "Which way do halves go?", "options": ["Up", "To even"]}'
        step spawn_agent "{\"systemPrompt\": \"You mend.\", \"task\": \"$ERRAND\"}"
        step editor "{\"path\": \"$PWD/cart.py\", \"old_text\": \"round(cents / 100)\", \"new_text\": \"$FIX\"}" 'Mending.'
        run_tests cline && say 'The test passes now.' && say 'Mended it.' && say 'Looked at it.'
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
