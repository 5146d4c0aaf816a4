#!/usr/bin/env bash
# Tries turnwash with the real Codex and pi, against a fake provider, in a network namespace
# that has only loopback. Needs Linux, the right to unshare, ip, curl, jq and Node 26:
#
#   npm install --ignore-scripts --prefix DIR @openai/codex@0.177.3 @earendil-works/pi-coding-agent@1.10.0
#   cmd/turnwash/agenttest/run.sh DIR
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
modules=$(cd "${1:?give the folder that the agents are installed in}/node_modules" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work"/{bin,home/.codex,home/.pi/agent,project}
(cd "$here" && go build -o "$work/bin/" . ..)
ln -s "$modules"/@openai/codex-linux-*/vendor/*/bin/codex "$modules/.bin/pi" "$(command -v node)" "$work/bin"

# The empty environment keeps the user's keys and settings away from the agents.
cd "$work/project"
unshare --net env -i HOME="$work/home" PATH="$work/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
	bash -euo pipefail -c 'ip link set lo up; . "$0/agents.sh"; . "$0/scenarios.sh"; . "$0/cures.sh"' "$here" </dev/null
