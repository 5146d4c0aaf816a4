# Part of run.sh: each agent gets stuck, and must continue the copy that heal writes, with no proxy.

about() { turnwash doctor --json | jq -r --arg id "$1" "select(.id == \$id).$2" || true; }
long_prompt() { echo "Prompt $1. $(printf 'many words %.0s' {1..4000})"; }

# AGENT_says PROMPT starts a session. With "last" after the prompt, it continues the agent's last one.
pi_says() { pi --model ant/claude-sonnet-4-5 ${2:+-c} -p "$1"; }
codex_says() { codex exec --skip-git-repo-check ${2:+resume --last} "$1"; }
claude_says() { claude --model claude-sonnet-4-6 ${2:+-c} -p "$1"; }
gemini_says() { gemini -m gemini-3.1-pro-preview --yolo ${2:+--resume latest} -p "$1"; }
opencode_says() { opencode run -m anthropic/claude-sonnet-4-6 --title 'The first prompt.' ${2:+-c} "$1"; }
opencode2_says() { opencode run --standalone -m anthropic/claude-sonnet-4-6 --title 'The first prompt.' ${2:+-c} "$1"; }

# begins TOOL ARGUMENTS starts a session of $agent in a folder of its own, whose first reply calls the tool twice.
begins() {
	cd "$(mktemp -d -p "$projects")"
	ask call-twice -d "tool=$1" --data-urlencode "arguments=$2"
	answers "${agent}_says" 'The first prompt.' || [ "${3:-}" = refused ] || fail "$agent does not start"
	thread=$(turnwash doctor --json | jq -r .id || true)
	session=$(about "$thread" path)
}

# cured FAULT [FLAG...]: the session in $thread must be stuck, and the agent must go on in its healed copy, with its past.
cured() {
	local name="$agent, $1" before copy
	if answers "${agent}_says" 'Go on.' last; then fail "$name: not stuck"; fi
	[ "$(about "$thread" state)" = stuck ] || fail "$name: doctor does not find it stuck"
	before=$(turnwash fix "$thread" 2>&1 | cksum)
	copy=$(turnwash heal --json "${@:2}" 2>agent.log | jq -r .id) || fail "$name: heal failed"
	[ "$(about "$thread" state) $(about "$copy" state)" = 'healed sound' ] || fail "$name: the copy does not supersede the original"
	[[ $(about "$copy" title) == '[healed] '* ]] || fail "$name: the copy has no label"
	for _ in 1 2; do answers "${agent}_says" 'Later work.' last || fail "$name: the agent does not continue the copy"; done
	ask request | grep 'The first prompt.*Later work' >/dev/null || fail "$name: the copy has lost its past"
	[ "$before" = "$(turnwash fix "$thread" 2>&1 | cksum)" ] || fail "$name: the original has changed"
	[ "$(turnwash heal --json "$thread" | jq -r .id)" = "$copy" ] || fail "$name: a second heal leaves the later work behind"
	thread=$copy
	echo "ok: $name is healed"
}

# The provider begins to refuse the id of the session's first call, and does not say why.
unexplained() {
	ask dislike --data-urlencode "pattern=$(turnwash history --json "$thread" | grep -oE '(toolu|call)_[0-9]+' | tail -n 1)\""
	cured 'a refusal that names nothing'
}

too_long() {
	for n in 1 2 3 4; do answers "${agent}_says" "$(long_prompt $n)" last || fail "$agent does not go on"; done
	ask limit -d tokens=$(($(ask request | wc -c) / 4 - 15000))
	cured 'a history that is too long' --fit
	ask limit -d tokens=0
}

projects=$PWD
pi_at "$fake"
declare -A tool=([pi]=bash [codex]=exec_command) arguments=([pi]='{"command":"true"}' [codex]='{"cmd":"true"}')
for agent in pi codex; do
	begins "${tool[$agent]}" "${arguments[$agent]}"
	duplicate_id "$session" '(toolu|call)_[0-9]+'
	cured 'a duplicate call id'

	begins "${tool[$agent]}" "${arguments[$agent]}"
	if [ "$agent" = codex ]; then add_codex_reasoning c3RhbGU; fi
	ask expire --data-urlencode "value=$(grep -oP '"(thinkingSignature|encrypted_content)":"\K[^"]+' "$session" | tail -n 1)"
	cured 'stale reasoning'

	begins "${tool[$agent]}" "${arguments[$agent]}"
	unexplained
	too_long
done

agent=codex
begins exec_command '{"cmd":"true"}'
answers codex exec --skip-git-repo-check fork "$thread" 'In the fork.' || fail 'Codex does not fork'
thread=$(grep -oP 'session id: \K.*' agent.log)
unexplained

agent=claude
export CLAUDE_CODE_ENABLE_TASKS=1 CLAUDE_CODE_ENABLE_TODO_TOOLS=1 DISABLE_AUTO_COMPACT=1
begins TaskCreate '{"subject":"The task.","description":"Do it."}'
unexplained
ask call-twice -d tool=TaskList -d 'arguments={}'
answers claude_says 'List them.' last && ask request | grep 'List them.*The task' >/dev/null || fail 'Claude Code has lost its tasks'
too_long

agent=gemini
# The image breaks off after its header.
base64 -d <<<iVBORw0KGgoAAAANSUhEUgAAABQAAAAUCAIAAAAC64paAAAAnElEQVR4AWP4ujFVySti+8T7WR9vGNgl >"$projects/torn.png"
ask dislike -d pattern=iVBORw0KGgo
echo '{"context":{"includeDirectories":["'"$projects"'"]}}' | jq -s '.[0] * .[1]' ~/.gemini/settings.json - >settings.json
mv settings.json ~/.gemini/settings.json
begins read_file '{"file_path":"'"$projects"'/torn.png"}' refused
cured 'a torn image'

agent=opencode
opencode_at "$fake"
begins todowrite '{"todos":[{"content":"The task.","status":"pending","priority":"high"}]}'
unexplained
opencode db "SELECT content FROM todo WHERE session_id = '$thread'" | grep 'The task' >/dev/null || fail 'opencode has lost its todos'

if command -v opencode2 >/dev/null; then
	agent=opencode2
	mv "$(command -v opencode2)" "$(command -v opencode)"
	begins shell '{"command":"true"}'
	unexplained
fi
