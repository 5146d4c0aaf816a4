# shellcheck shell=bash
# What .ci/run and .ci/full share: the steps that both have, and the function that runs them.

if [ -d ../shared/data ]; then
	TURNWASH_CORPUS=$(cd ../shared/data && pwd)
	export TURNWASH_CORPUS
fi
mapfile -t modules < <(git ls-files '*go.mod' | xargs -n1 dirname)

# The steps of "alone" run one at a time. The tests and the real servers have timeouts, strain measures
# CPU time and memory, and a fuzz target gets a fixed time, in which it uses every core.
alone=(readme "${modules[@]/#/race:}" accept:{strain,crowd})
together=("${modules[@]/#/lint:}")
together+=(accept:{cases,recorded,sessions,replay,shapes,refusals,reports,pictures,agents,guesses,field})

# selected prints those of its arguments that a name selects. The name "lint" also selects all that start with "lint:".
selected() {
	for step; do
		for name in "${names[@]:-$step}"; do
			if [[ $step: == "$name":* ]]; then echo "$step" && break; fi
		done
	done
}

# run_steps N runs the steps named on standard input, N at a time, and prints the output of each when it ends.
run_steps() {
	# shellcheck disable=SC2016
	xargs -r -n 1 -P "$1" bash -c '
		log=$(mktemp "$0/log.XXXXXX")
		.ci/step "$1" >"$log" 2>&1
		echo "$1 $? $SECONDS $log"' "$logs" |
		while read -r step status seconds log; do
			case $status in
			0) result=ok ;;
			77) result=skipped && echo "  $step: $(tail -n 1 "$log")" >>"$logs/skipped" ;;
			*) result=FAILED && echo "$step" >>"$logs/failed" ;;
			esac
			printf '\n== %s: %s in %d s\n' "$step" "$result" "$seconds"
			cat "$log"
		done
}

# run runs the steps with these names, or all of them.
run() {
	names=("$@")
	for name; do
		if [[ " ${together[*]} ${alone[*]} " != *" $name"[\ :]* ]]; then
			echo "there is no step $name; the steps are: ${together[*]} ${alone[*]}" >&2
			exit 2
		fi
	done
	logs=$(mktemp -d)
	trap 'rm -rf "$logs"' EXIT
	export TURNWASH_CI_TOOLS=${TURNWASH_CI_TOOLS:-$logs/tools}
	[ -n "${TURNWASH_CORPUS:-}" ] || echo "  the tests on recorded data: TURNWASH_CORPUS is not set" >>"$logs/skipped"

	selected "${together[@]}" | run_steps "$(nproc)"
	selected "${alone[@]}" | run_steps 1

	[ ! -e "$logs/skipped" ] || printf '\nSkipped:\n%s\n' "$(cat "$logs/skipped")"
	if [ -e "$logs/failed" ]; then
		printf '\nFAILED after %d s: %s\n' "$SECONDS" "$(xargs <"$logs/failed")"
		exit 1
	fi
	printf '\nPassed in %d s.\n' "$SECONDS"
}
