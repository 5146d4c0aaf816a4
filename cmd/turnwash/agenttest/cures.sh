# Part of run.sh: each agent gets stuck, and must resume the copy that heal writes, with no proxy.

state_of() { turnwash doctor --json | jq -r --arg id "$1" 'select(.id == $id).state' || true; }
long_prompt() { echo "Prompt $1. $(printf 'many words %.0s' {1..4000})"; }

# AGENT_begins starts a session and sets $thread to its id. AGENT_goes_on resumes that session.
pi_begins() {
	answers pi --model ant/claude-sonnet-4-5 -p "$1" || fail 'pi does not start'
	session=$(ls -t ~/.pi/agent/sessions/*/*.jsonl | head -n 1)
	thread=$(head -n 1 "$session" | jq -r .id)
}
pi_goes_on() { pi --model ant/claude-sonnet-4-5 --session "$thread" -p "$1"; }
codex_begins() {
	answers codex exec --skip-git-repo-check "$1" || fail 'Codex does not start'
	thread=$(grep -oP 'session id: \K.*' agent.log)
	session=$(find ~/.codex/sessions -name "*$thread.jsonl")
}
codex_goes_on() { codex exec --skip-git-repo-check resume "$thread" "$1"; }

# cured AGENT FAULT [FLAG...]: the session in $thread must be stuck, and its healed copy must resume with its history.
cured() {
	local name="$1, $2" before
	if answers "$1_goes_on" 'Go on.'; then fail "$name: not stuck"; fi
	[ "$(state_of "$thread")" = stuck ] || fail "$name: doctor does not find it stuck"
	before=$(cksum <"$session")
	thread=$(turnwash heal --json "${@:3}" "$thread" 2>agent.log | jq -r .id) || fail "$name: heal failed"
	[ "$(state_of "$thread")" = sound ] || fail "$name: the copy is not sound"
	for _ in 1 2; do answers "$1_goes_on" 'Go on.' || fail "$name: the copy does not resume"; done
	ask request | grep -q 'The first prompt' || fail "$name: the copy has lost its past"
	[ "$before" = "$(cksum <"$session")" ] || fail "$name: the original has changed"
	echo "ok: $name is healed"
}

pi_at "$fake"
declare -A tool=([pi]=bash [codex]=exec_command) arguments=([pi]='{"command":"true"}' [codex]='{"cmd":"true"}')
for agent in pi codex; do
	begins_with_calls() {
		ask call-twice -d "tool=${tool[$agent]}" -d "arguments=${arguments[$agent]}"
		"${agent}_begins" 'The first prompt.'
	}
	begins_with_calls
	duplicate_id "$session" '(toolu|call)_[0-9]+'
	cured "$agent" 'a duplicate call id'

	begins_with_calls
	if [ "$agent" = codex ]; then add_codex_reasoning c3RhbGU; fi
	ask expire --data-urlencode "value=$(grep -oP '"(thinkingSignature|encrypted_content)":"\K[^"]+' "$session" | tail -n 1)"
	cured "$agent" 'stale reasoning'

	begins_with_calls
	ask dislike --data-urlencode "pattern=$(grep -oE '(toolu|call)_[0-9]+' "$session" | head -n 1)\""
	cured "$agent" 'a refusal that names nothing'

	begins_with_calls
	for n in 1 2 3 4; do answers "${agent}_goes_on" "$(long_prompt $n)" || fail "$agent does not go on"; done
	ask limit -d tokens=$(($(ask request | wc -c) / 4 - 15000))
	cured "$agent" 'a history that is too long' --fit
	ask limit -d tokens=0
done
