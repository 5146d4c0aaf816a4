# Part of run.sh: each agent makes a session, which is then damaged and resumed.

read -r fake < <(exec agenttest)
trap 'kill $(jobs -p) '$! EXIT
turnwash proxy --upstream "$fake" --recover --listen 127.0.0.1:8787 2>proxy.log &
until grep -qs listening proxy.log; do sleep 0.1; done
export {ANTHROPIC,OPENAI,GOOGLE_GEMINI}_BASE_URL="$fake" CODE_ASSIST_ENDPOINT="$fake"

fail() { echo "FAIL: $*"; tail -n 20 agent.log; exit 1; }
ask() { curl -fsS "$fake/fake/$1" "${@:2}"; }
answers() { "$@" >agent.log 2>&1 && grep -q 'Hello from providertest' agent.log; }

# needs_turnwash NAME WITHOUT WITH: the fake must refuse the command WITHOUT turnwash, and answer the one WITH it twice.
needs_turnwash() {
	if answers "$2" || [ "$(ask verdict)" = '<nil>' ]; then fail "$1: not refused without turnwash"; fi
	local refusal
	refusal=$(ask verdict | head -n 1)
	for _ in 1 2; do answers "$3" || fail "$1: stuck with turnwash"; done
	echo "ok: $1 (without turnwash: $refusal)"
}

# duplicate_id FILE PATTERN gives the second call the id of the first.
duplicate_id() {
	local ids
	mapfile -t ids < <(grep -oE "$2" "$1" | sort -u)
	sed -i "s/${ids[1]}/${ids[0]}/g" "$1"
}

pi_says() { pi --model ant/claude-sonnet-4-5 --session "$session" -p "$1"; }
pi_plain() { pi_at "$fake" && pi_says "${1:-Go on.}"; }
pi_washed() { pi_at http://127.0.0.1:8787 && pi_says 'Go on.'; }
pi_starts() {
	session=$PWD/$1.jsonl
	ask call-twice -d tool=bash -d 'arguments={"command":"true"}'
	answers pi_plain 'The first prompt.' || fail 'pi does not start'
}

pi_starts duplicate
duplicate_id "$session" 'toolu_[0-9]+'
needs_turnwash 'pi, a duplicate call id' pi_plain pi_washed

pi_starts stale
ask expire --data-urlencode "value=$(grep -oP '"thinkingSignature":"\K[^"]+' "$session")"
needs_turnwash 'pi, stale reasoning' pi_plain pi_washed

pi_starts lost
for prompt in 'The second prompt.' 'The third prompt.'; do answers pi_plain "$prompt" || fail 'pi does not go on'; done
sed -i -e '/The second prompt/d' -e '1s/^/\xef\xbb\xbf/' "$session"
cp "$session" unrepaired.jsonl
if session=$PWD/unrepaired.jsonl answers pi_plain && ask request | grep -q 'The first prompt'; then fail 'pi needs no repair'; fi
turnwash repair "$session" >agent.log 2>&1 || fail 'repair failed'
answers pi_plain || fail 'pi does not resume the repaired file'
ask request | grep -q 'The first prompt.*tool_use.*tool_result.*The third prompt' || fail 'pi has lost its past'
echo 'ok: pi, a byte order mark and a lost line'

codex_plain() { codex exec --skip-git-repo-check resume "$thread" 'Go on.'; }
codex_washed() { washed_codex exec --skip-git-repo-check resume "$thread" 'Go on.'; }
codex_starts() {
	ask call-twice -d tool=exec_command -d 'arguments={"cmd":"true"}'
	answers codex exec --skip-git-repo-check 'The first prompt.' || fail 'Codex does not start'
	thread=$(grep -oP 'session id: \K.*' agent.log)
	session=$(find ~/.codex/sessions -name "*$thread.jsonl")
}
codex_at "$fake"

codex_starts
duplicate_id "$session" 'call_[0-9]+'
needs_turnwash 'Codex, a duplicate call id' codex_plain codex_washed

# add_codex_reasoning VALUE ends the session with a reply that has this encrypted reasoning.
add_codex_reasoning() {
	local item ordinal
	for item in '{"type":"reasoning","summary":[],"encrypted_content":"'"$1"'"}' \
		'{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}'; do
		ordinal=$(wc -l <"$session")
		echo "{\"timestamp\":\"2026-01-05T10:00:00.000Z\",\"ordinal\":$ordinal,\"type\":\"response_item\",\"payload\":$item}" >>"$session"
	done
}

codex_starts
add_codex_reasoning ZXhwaXJlZA
ask expire -d value=ZXhwaXJlZA
needs_turnwash 'Codex, stale reasoning' codex_plain codex_washed
