#!/usr/bin/env bash
# Runs the real Claude Code, Codex, Gemini CLI, opencode and Copilot CLI against a scripted model, and checks what
# is recorded of each and what each is told of the others' work. It takes about five minutes.
#
#   scripts/real-clients.sh [PATH-TO-office-recorder [CHECK...]]
#
# The program defaults to target/debug/office-recorder. The checks are the functions of tests/agents/checks.sh, which
# all run by default, and the scenes of tests/agents/sessions.sh, which run when they are named. Linux only. The
# clients are installed once into CLIENTS (default: target/clients), and run with no login, no network but loopback,
# and none of your own settings. Set KEEP to a new folder to keep their home, with its transcripts and every request
# that the model got.
set -euo pipefail

program=$(realpath "${1:-$(dirname "$0")/../target/debug/office-recorder}")
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh
clients=${CLIENTS:-$TARGET/clients}

need_packages git iproute2 jq python3 tmux util-linux
OLDEST_NODE=22 need_node
if [ ! -x "$clients/node_modules/.bin/copilot" ]; then
    npm install --loglevel=error --no-audit --no-fund --prefix "$clients" @anthropic-ai/claude-code@2.1.358 \
        @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5 @github/copilot@1.0.102
fi
# opencode would fetch this into its settings folder at every start.
if [ ! -d "$clients/plugin/node_modules" ]; then
    npm install --loglevel=error --no-audit --no-fund --prefix "$clients/plugin" @opencode-ai/plugin@1.19.6
fi

scratch=$(mktemp -d -p /tmp)
finish() {
    [ -z "${KEEP:-}" ] || mv "$scratch/home" "$KEEP"
    rm -rf "$scratch"
}
trap finish EXIT
mkdir -p "$scratch"/{clients,node,home/.local/bin}
cp -r tests/agents "$scratch/tests"
cp "$program" "$scratch/home/.local/bin/office-recorder"

# Every process ends with the namespace.
env -i SCRATCH="$scratch" CLIENTS="$clients" NODE="$(dirname "$(realpath "$(command -v node)")")/.." \
    PATH=/usr/bin:/bin:/usr/sbin \
    unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc \
    bash "$scratch/tests/run.sh" "${@:2}" </dev/null
