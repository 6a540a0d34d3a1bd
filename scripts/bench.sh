#!/usr/bin/env bash
# Builds, installs the peers, and prints the tables of docs/performance.md. `--help` shows how to run a part.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/common.sh

need_packages git iproute2 ripgrep zsh xvfb openbox xterm pulseaudio
need_conda peer python=3.13 pip
"$TOOLS/peer/bin/pip" install -q --root-user-action=ignore worklog-mcp==0.1.0 agentsview==0.46.1
cargo build --locked --release
python3 bench/run.py --peer "$TOOLS/peer/bin/worklog-mcp" \
    --agentsview "$TOOLS/peer/lib/python3.13/site-packages/agentsview/bin/agentsview" "$@"
