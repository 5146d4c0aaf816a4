# Part of run.sh: points the agents at a base URL, with dummy keys and with their telemetry and update checks off.

export PI_OFFLINE=1 PI_TELEMETRY=0 PI_SKIP_VERSION_CHECK=1 CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED=1
export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1 CLAUDE_CODE_TMPDIR=$TMPDIR
export OPENCODE_DISABLE_{AUTOUPDATE,MODELS_FETCH,LSP_DOWNLOAD,DEFAULT_PLUGINS}=1 npm_config_offline=true GEMINI_CLI_NO_RELAUNCH=true
export {ANTHROPIC,GEMINI}_API_KEY=dummy METADATA_SERVER_DETECTION=none AWS_EC2_METADATA_DISABLED=true

# The machine's own settings for the agents apply whatever HOME is, so hide them in this namespace.
for folder in /etc/{claude-code,codex,gemini-cli,opencode}; do [ ! -d "$folder" ] || mount -t tmpfs none "$folder"; done

# Claude Code and Gemini CLI take their base URLs from the environment.
echo '{"permissions":{"allow":["Bash"]}}' >~/.claude/settings.json
echo '{"security":{"auth":{"selectedType":"gemini-api-key"},"folderTrust":{"enabled":false}},"tools":{"useRipgrep":false},
	"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}' >~/.gemini/settings.json

opencode_at() {
	echo '{"autoupdate":false,"share":"disabled","snapshot":false,"permission":"allow","enabled_providers":["anthropic"],
		"provider":{"anthropic":{"options":{"baseURL":"'"$1"'/v1"}}}}' >~/.config/opencode/opencode.json
}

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
