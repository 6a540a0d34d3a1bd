# shellcheck shell=bash
# How each real client is pointed at the scripted model and started, and what it calls its tools.

configure_clients() {
    local model=$1 name
    export ANTHROPIC_BASE_URL=$model ANTHROPIC_API_KEY=made-up CLAUDE_CODE_MAX_RETRIES=1
    export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 DISABLE_TELEMETRY=1
    export CLAUDE_CODE_ENABLE_TODO_TOOLS=1 CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false
    echo '{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["made-up"]}}' >~/.claude.json

    export MOCK_KEY=made-up
    mkdir ~/.codex
    cat >~/.codex/config.toml <<END
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "$model/v1", env_key = "MOCK_KEY", request_max_retries = 0, stream_max_retries = 0 }
sandbox_mode = "workspace-write"
tools.update_plan.enabled = true
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
features = { plugins = false, remote_plugin = false, apps = false, daemon_updates = false, daemon_auto_start = false }
END

    export GOOGLE_GEMINI_BASE_URL=$model GEMINI_API_KEY=made-up GEMINI_CLI_TRUST_WORKSPACE=true
    mkdir ~/.gemini
    echo '{"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 2},
        "security": {"auth": {"selectedType": "gemini-api-key"}}}' >~/.gemini/settings.json

    for name in AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS; do
        export "OPENCODE_DISABLE_$name=1"
    done
    mkdir ~/.config
    cp -R "$SCRATCH/clients/plugin/" ~/.config/opencode
    jq -n --arg address "$model/v1" '{model: "mock/m", share: "disabled", autoupdate: false, provider: {mock: {
        models: {m: {}}, npm: "@ai-sdk/openai-compatible", options: {baseURL: $address, apiKey: "made-up"}}}}' \
        >~/.config/opencode/opencode.json

    ln -s "$SCRATCH/clients/opencode2/node_modules/.bin/opencode" ~/.local/bin/opencode2

    export COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false COPILOT_MODEL=claude-sonnet-4.5
    export COPILOT_PROVIDER_BASE_URL=$model/v1 COPILOT_PROVIDER_API_KEY=made-up

    export PI_OFFLINE=1
    mkdir -p ~/.pi/agent
    jq -n --arg address "$model/v1" '{providers: {mock: {baseUrl: $address, api: "openai-completions",
        apiKey: "made-up", models: [{id: "m"}]}}}' >~/.pi/agent/models.json
    echo '{"defaultProvider": "mock", "defaultModel": "m", "retry": {"maxRetries": 1, "baseDelayMs": 100},
        "compaction": {"keepRecentTokens": 1}}' >~/.pi/agent/settings.json

    mkdir ~/.qwen
    jq -n --arg address "$model/v1" '{privacy: {usageStatisticsEnabled: false}, general: {enableAutoUpdate: false},
        security: {auth: {selectedType: "openai", apiKey: "made-up", baseUrl: $address}},
        memory: {enableManagedAutoMemory: false}, tools: {todoWrite: {enabled: true}}, ui: {enableFollowupSuggestions: false},
        model: {name: "m", generationConfig: {maxRetries: 0}}}' >~/.qwen/settings.json

    export CLINE_NO_AUTO_UPDATE=1 CLINE_DISABLE_CLINE_PASS_NOTICE=1
    cline auth --provider openai-compatible --apikey made-up --modelid m --baseurl "$model/v1" >>~/log/clients 2>&1
}

# Writes what Codex writes when the user trusts the hooks. It runs them only if the hashes are right.
trust_codex_hooks() {
    local event hash
    for event in SessionStart:session_start UserPromptSubmit:user_prompt_submit PermissionRequest:permission_request Stop:stop; do
        hash=$(jq -cjS --arg event "${event%:*}" --arg name "${event#*:}" \
            '{event_name: $name, hooks: [.hooks[$event][0].hooks[0] + {async: false}]}' ~/.codex/hooks.json | sha256sum)
        printf '\n[hooks.state."%s:%s:0:0"]\ntrusted_hash = "sha256:%s"\n' ~/.codex/hooks.json "${event#*:}" "${hash%% *}"
    done >>~/.codex/config.toml
}

# ask CLIENT PROMPT: one headless session. Only Copilot CLI is told here that it may call our tools.
ask() {
    case $1 in
    claude-code) claude --allowedTools Bash,Edit --permission-mode acceptEdits -p "$2" ;;
    codex) codex exec "$2" ;;
    gemini) gemini --model gemini-2.5-pro --approval-mode yolo -p "$2" ;;
    opencode) echo "$2" | opencode run ;;
    # Its background service would work on when the client is killed.
    opencode2) echo "$2" | opencode2 run --standalone ;;
    copilot) copilot --allow-all-tools -p "$2" ;;
    pi) pi -p "$2" ;;
    qwen) qwen --approval-mode yolo -p "$2" ;;
    # Its daemon would go on with the work after a kill, and without `--act` only a tool can end a turn.
    # It takes a single word for a command, so a space follows.
    cline) CLINE_SESSION_BACKEND_MODE=local cline --act "$2 " ;;
    esac >>~/log/clients 2>&1
}
