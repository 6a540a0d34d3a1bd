# shellcheck shell=bash
# The inside of scripts/real-clients.sh: hides the real homes, starts the scripted model, and runs the checks.
set -u

mount --bind "$CLIENTS" "$SCRATCH/clients" && mount --bind "$NODE" "$SCRATCH/node" || exit
for folder in /home /root /run; do mount -t tmpfs none "$folder" || exit; done
export HOME=/home/dev LANG=C.UTF-8 TERM=xterm-256color SHELL=/bin/bash PYTHONDONTWRITEBYTECODE=1
# tmux would otherwise find the user's own server in /tmp, and the scenes end the server that they use.
export TMUX_TMPDIR=$HOME/tmp
export TMPDIR=$HOME/tmp PATH=$HOME/.local/bin:$SCRATCH/clients/node_modules/.bin:$SCRATCH/node/bin:$PATH
mkdir "$HOME" && mount --bind "$SCRATCH/home" "$HOME" && mkdir ~/log ~/tmp ~/code && cd ~ || exit
# npm links no `cline`, since two of its packages claim that name.
PATH=$PATH:$SCRATCH/clients/node_modules/cline/bin
ip link set lo up

touch ~/log/script ~/log/requests.jsonl
python3 "$SCRATCH/tests/mock_model.py" 8099 ~/log/script ~/log/requests.jsonl 2>~/log/model.err &
git config --global user.name Dev
git config --global user.email dev@example.com

# shellcheck source=tests/agents/clients.sh
. "$SCRATCH/tests/clients.sh"
# shellcheck source=tests/agents/checks.sh
. "$SCRATCH/tests/checks.sh"
# shellcheck source=tests/agents/stage.sh
. "$SCRATCH/tests/stage.sh"
# shellcheck source=tests/agents/steps.sh
. "$SCRATCH/tests/steps.sh"
# shellcheck source=tests/agents/sessions.sh
. "$SCRATCH/tests/sessions.sh"

configure_clients http://127.0.0.1:8099
office-recorder setup --yes --allow-tools --skip shell,login >~/log/setup || exit
trust_codex_hooks

failures=0
[ $# -gt 0 ] || set -- whole_turns liveness handoffs_from_claude_code handoffs_to_claude_code \
    handoff_with_terms opencode_after_compaction opencode_s_exports terminal worktree removal
for check in "$@"; do
    declare -F "$check" >/dev/null || { echo "there is no check named $check" && exit 2; }
    "$check"
done
echo "$failures failed"
[ "$failures" = 0 ]
