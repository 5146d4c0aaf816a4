# Part of run.sh: points the agents at a base URL, with dummy keys and with their telemetry and update checks off.

export PI_OFFLINE=1 PI_TELEMETRY=0 PI_SKIP_VERSION_CHECK=1 CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED=1

pi_at() {
	echo '{"retry":{"enabled":false},"compaction":{"enabled":false},"cacheWarming":"off","enableAnalytics":false,"enableInstallTelemetry":false}' >~/.pi/agent/settings.json
	cat >~/.pi/agent/models.json <<-JSON
		{"providers": {"ant": {"api": "anthropic-messages", "baseUrl": "$1", "apiKey": "dummy",
		  "models": [{"id": "claude-sonnet-4-5", "reasoning": true}]}}}
	JSON
}

codex_at() {
	local features
	features=$(codex features list 2>/dev/null | awk '$NF == "true" && $1 !~ /[.]/ { print "features." $1 " = false" }')
	echo '{"OPENAI_API_KEY":"dummy"}' >~/.codex/auth.json
	printf '%s\n' "openai_base_url = '$1/v1'" "chatgpt_base_url = '$1'" "model = 'gpt-5.2'" "web_search = 'disabled'" \
		{check_for_update_on_startup,analytics.enabled,feedback.enabled}' = false' "otel.metrics_exporter = 'none'" "$features" >~/.codex/config.toml
}

washed_codex() { turnwash run -- codex "$@"; }
