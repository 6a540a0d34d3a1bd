# shellcheck shell=bash
# Steps for the scripted model, in each client's own tools. Each function prints some, or changes those on its input.

ERRAND='Mend the rounding and run the tests'
FIX='(cents + 50) // 100'

# step TOOL ARGUMENTS [WORDS]. Codex's default models call every tool from JavaScript.
step() { jq -nc --arg tool "$1" --argjson args "$2" --arg say "${3:-}" '{say: $say, tool: $tool, args: $args}'; }
codex_step() { step exec "$(jq -n --arg call "$1($2)" '"text(await tools.\($call))"')" "${3:-}"; }

run_tests() {
    local words='Now the tests.' command='"python3 -m unittest"'
    case $1 in
    claude-code) step Bash "{\"command\": $command}" "$words" ;;
    codex) codex_step exec_command "{cmd: $command}" "$words" ;;
    cline) step run_commands "{\"commands\": [$command]}" "$words" ;;
    gemini | qwen) step run_shell_command "{\"command\": $command}" "$words" ;;
    opencode2) step shell "{\"command\": $command}" "$words" ;;
    *) step bash "{\"command\": $command, \"description\": \"Test\"}" "$words" ;;
    esac
}

write_a_file() {
    local file="\"$PWD/rounding.py\"" content='"HALF = 50\n"'
    case $1 in
    claude-code) step Write "{\"file_path\": $file, \"content\": $content}" ;;
    codex) codex_step apply_patch "'*** Begin Patch\\n*** Add File: rounding.py\\n+HALF = 50\\n*** End Patch'" ;;
    pi) step write "{\"path\": $file, \"content\": $content}" ;;
    cline) step editor "{\"path\": $file, \"new_text\": $content}" ;;
    gemini | qwen) step write_file "{\"file_path\": $file, \"content\": $content}" ;;
    opencode) step write "{\"filePath\": $file, \"content\": $content}" ;;
    opencode2) step write "{\"path\": $file, \"content\": $content}" ;;
    copilot) step create "{\"path\": $file, \"file_text\": $content}" ;;
    esac
}

make_a_plan() {
    local todo='Round refunds the same way'
    case $1 in
    claude-code)
        step ToolSearch '{"query": "select:TaskCreate"}'
        step TaskCreate "{\"subject\": \"$todo\", \"description\": \"Negative totals\"}"
        ;;
    codex) codex_step update_plan "{plan: [{step: '$todo', status: 'pending'}]}" ;;
    gemini) step write_todos "{\"todos\": [{\"description\": \"$todo\", \"status\": \"pending\"}]}" ;;
    qwen) step todo_write "{\"todos\": [{\"id\": \"1\", \"content\": \"$todo\", \"status\": \"pending\"}]}" ;;
    opencode) step todowrite "{\"todos\": [{\"id\": \"1\", \"content\": \"$todo\", \"status\": \"pending\", \"priority\": \"low\"}]}" ;;
    copilot) step sql "{\"description\": \"Plan\", \"query\": \"INSERT INTO todos (id, title) VALUES ('a', '$todo')\"}" ;;
    esac
}

# call_us CLIENT TOOL [ARGUMENTS]
call_us() {
    local arguments=${3:-'{}'}
    case $1 in
    claude-code)
        step ToolSearch "{\"query\": \"select:mcp__office-history__$2\"}"
        step "mcp__office-history__$2" "$arguments"
        ;;
    codex) codex_step "mcp__office_history__$2" "$arguments" ;;
    gemini) step "mcp_office-history_$2" "$arguments" ;;
    opencode) step "office-history_$2" "$arguments" ;;
    opencode2)
        # It asks the model without waiting for the servers to start.
        step shell '{"command": "sleep 2"}'
        step execute "$(jq -n --arg call "$2($arguments)" '{code: "return await tools[\"office-history\"].\($call)"}')"
        ;;
    copilot) step "office-history-$2" "$arguments" ;;
    pi) step codemode "$(jq -n --arg call "mcp__office_history__$2($arguments)" '{code: "return await tools.\($call)"}')" ;;
    qwen)
        step tool_search "{\"query\": \"select:mcp__office-history__$2\"}"
        step tool_call "{\"name\": \"mcp__office-history__$2\", \"arguments\": $arguments}"
        ;;
    cline) step "office-history__$2" "$arguments" ;;
    esac
}

say() { jq -nc --arg words "$1" '{say: $words}'; }
hang() { echo '{"hang": true}'; }
refuse() { echo '{"status": 429}'; }

# wait_for_typing TOOL: a command that runs until the scene has typed another message, and called `typed`.
wait_for_typing() {
    rm -f ~/log/typed
    step "$1" '{"command": "until [ -e ~/log/typed ]; do sleep 0.2; done"}' 'Waiting.'
}

# todo_of CLIENT [PREFIX]: what `make_a_plan` leaves to do. opencode 2, Pi and Cline have no tool for that.
todo_of() { [[ $1 =~ ^(opencode2|pi|cline)$ ]] || echo "${2:-}Round refunds the same way"; }

work() { make_a_plan "$1" && write_a_file "$1" && run_tests "$1"; }

javascript() { step exec "$(jq -n --arg code "$1" '$code')"; }
for_subagent() { jq -c --arg words "$ERRAND" '.asked = $words'; }
once_typed() { rm -f ~/log/typed && jq -c --arg file ~/log/typed '.after = $file'; }
filling_the_context() { jq -c '.tokens = 990000'; }
subagent_works() { { mend "$1" && run_tests "$1" && say 'Halves now round up, and the tests pass.'; } | for_subagent; }

delegate() {
    step Agent "$(jq --arg prompt "$ERRAND" '. + {description: "Mend rounding", prompt: $prompt,
        subagent_type: "general-purpose"}' <<<"$1")" 'Handing it over.'
}

# It follows `start_planning`.
propose() {
    step Write "{\"file_path\": \"$(cat ~/log/plan-file)\", \"content\": \"# Rounding\\n\\n1. $1\\n2. Run the tests.\"}"
    step ToolSearch '{"query": "select:ExitPlanMode"}' && step ExitPlanMode '{}' 'Here is my plan.'
}

mend() {
    local file="\"$PWD/cart.py\"" old='"round(cents / 100)"' new="\"$FIX\""
    case $1 in
    claude-code)
        step Read "{\"file_path\": $file}"
        step Edit "{\"file_path\": $file, \"old_string\": $old, \"new_string\": $new}" 'Mending it.'
        ;;
    codex)
        codex_step apply_patch "'*** Begin Patch\\n*** Update File: cart.py\\n@@\\n-    return round(cents / 100)\\n+    return $FIX\\n*** End Patch'"
        ;;
    gemini) step replace "{\"file_path\": $file, \"instruction\": \"Mend\", \"old_string\": $old, \"new_string\": $new}" ;;
    opencode)
        step read "{\"filePath\": $file}"
        step edit "{\"filePath\": $file, \"oldString\": $old, \"newString\": $new}"
        ;;
    pi) step edit "{\"path\": $file, \"edits\": [{\"oldText\": $old, \"newText\": $new}]}" ;;
    qwen)
        step read_file "{\"file_path\": $file}" 'Looking.'
        # Its subagents report only the text that they were given, so `why` needs the whole line.
        step edit "{\"file_path\": $file, \"old_string\": \"return round(cents / 100)\", \"new_string\": \"return $FIX\"}"
        ;;
    cline) step editor "{\"path\": $file, \"old_text\": $old, \"new_text\": $new}" 'Mending.' ;;
    copilot) step edit "{\"path\": $file, \"old_str\": $old, \"new_str\": $new}" ;;
    esac
}

# question CLIENT QUESTION
question() {
    local options='"options": [{"label": "Up", "description": "As invoices do"}, {"label": "Even", "description": "As now"}]'
    local asked="\"question\": \"$2\", \"header\": \"Rounding\", $options"
    case $1 in
    claude-code) step AskUserQuestion "{\"questions\": [{$asked, \"multiSelect\": false}]}" ;;
    qwen) step ask_user_question "{\"questions\": [{$asked, \"multiSelect\": false}]}" ;;
    cline) step ask_question "{\"question\": \"$2\", \"options\": [\"Up\", \"To even\"]}" ;;
    codex) step request_user_input "{\"questions\": [{$asked, \"id\": \"rounding\"}]}" ;;
    gemini) step ask_user "{\"questions\": [{$asked, \"type\": \"choice\"}]}" ;;
    opencode) step question "{\"questions\": [{$asked}]}" ;;
    copilot)
        step ask_user "{\"message\": \"$2\", \"requestedSchema\": {\"properties\": {
            \"rounding\": {\"type\": \"string\", \"enum\": [\"Up\", \"Even\"]}}}}"
        ;;
    esac
}
