#!/usr/bin/env bash
# Tries turnwash with the five real agents, against a fake provider, in a network namespace
# that has only loopback. Needs Linux, the right to unshare, ip, curl, jq and Node 26:
#
#   npm install --ignore-scripts --prefix DIR @openai/codex@0.177.3 @earendil-works/pi-coding-agent@1.10.0 \
#     @anthropic-ai/claude-code@2.1.358 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
#   npm install --ignore-scripts --prefix DIR2 @opencode/cli@2.2.5    # optional
#   cmd/turnwash/agenttest/run.sh DIR [DIR2]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
modules=$(cd "${1:?give the folder that the agents are installed in}/node_modules" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work"/{bin,tmp,home/{.claude,.codex,.gemini,.config/opencode,.pi/agent},project}
(cd "$here" && go build -o "$work/bin/" . ..)
cpu=$(node -p process.arch)
ln -s "$modules"/@openai/codex-linux-*/vendor/*/bin/codex "$modules"/.bin/{pi,gemini} "$(command -v node)" \
	"$modules/@anthropic-ai/claude-code-linux-$cpu/claude" "$modules/opencode-linux-$cpu/bin/opencode" "$work/bin"
[ -z "${2:-}" ] || ln -s "$(realpath "$2/node_modules/@opencode/cli-linux-$cpu/bin/opencode")" "$work/bin/opencode2"

# The empty environment keeps the user's keys and settings away from the agents.
cd "$work/project"
unshare --net --mount env -i HOME="$work/home" TMPDIR="$work/tmp" PATH="$work/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
	bash -euo pipefail -c 'ip link set lo up; . "$0/agents.sh"; . "$0/scenarios.sh"; . "$0/cures.sh"' "$here" </dev/null
