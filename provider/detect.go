package provider

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// hosts maps a domain, with all its subdomains, to its provider.
var hosts = map[string]string{
	"api.anthropic.com":                 "anthropic",
	"api.openai.com":                    "openai",
	"chatgpt.com":                       "openai-codex",
	"openai.azure.com":                  "azure-openai",
	"cognitiveservices.azure.com":       "azure-openai",
	"services.ai.azure.com":             "azure-ai",
	"generativelanguage.googleapis.com": "google",
	"gateway.ai.cloudflare.com":         "cloudflare-ai-gateway",
	"openrouter.ai":                     "openrouter",
	"mistral.ai":                        "mistral",
	"api.deepseek.com":                  "deepseek",
	"api.moonshot.ai":                   "moonshot",
	"api.moonshot.cn":                   "moonshot",
	"api.kimi.com":                      "moonshot",
	"xiaomimimo.com":                    "xiaomi",
	"api.minimax.io":                    "minimax",
	"api.minimaxi.com":                  "minimax",
	"api.groq.com":                      "groq",
	"api.cerebras.ai":                   "cerebras",
	"api.x.ai":                          "xai",
	"ollama.com":                        "ollama",
}

// cloudflareUpstreams maps the path segment by which Cloudflare's gateway names
// an upstream that has rules of its own.
var cloudflareUpstreams = map[string]string{
	"openai": "openai", "azure-openai": "azure-openai", "aws-bedrock": "amazon-bedrock",
	"google-ai-studio": "google", "google-vertex-ai": "google-vertex",
	"mistral": "mistral", "deepseek": "deepseek", "groq": "groq", "cerebras": "cerebras",
}

// localPorts has the ports on which self-hosted servers listen by default.
var localPorts = map[string]string{"11434": "ollama", "8000": "vllm", "30000": "sglang", "1234": "lmstudio", "8080": "local"}

func isHosted(name string) bool { return hasValue(hosts, name) }

func isSelfHosted(name string) bool { return hasValue(localPorts, name) }

func hasValue(m map[string]string, value string) bool {
	for _, v := range m {
		if v == value {
			return true
		}
	}
	return false
}

// Detect returns the target that a request to u is for. It reports whether the
// path is one of an API that turnwash knows; the provider is set either way. The
// model is empty unless it is in the URL.
func Detect(u *url.URL) (Target, bool) {
	path := strings.TrimRight(u.EscapedPath(), "/")
	t := routeOf(path)
	t.Provider = providerOf(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), u.Port(), path)
	switch {
	case t.Provider == "google-vertex" && t.API == AnthropicMessages:
		t.Provider = "anthropic-vertex"
	case t.Provider == "openai-codex" && t.API == Responses:
		t.API = CodexResponses
	}
	return t, t.API != ""
}

func routeOf(path string) Target {
	slash := strings.LastIndexByte(path, '/')
	parent, last := path[:max(slash, 0)], path[slash+1:]
	switch last {
	case "completions":
		if deployment, ok := strings.CutSuffix(parent, "/chat"); ok {
			return Target{API: ChatCompletions, Model: segmentAfter(deployment, "/deployments/")}
		}
	case "messages":
		if !strings.Contains(parent, "/threads/") {
			return Target{API: AnthropicMessages}
		}
	case "responses":
		return Target{API: Responses}
	case "count_tokens":
		if strings.HasSuffix(parent, "/messages") {
			return Target{API: AnthropicMessages}
		}
	case "compact":
		if strings.HasSuffix(parent, "/responses") {
			return Target{API: Responses}
		}
	case "converse", "converse-stream":
		return Target{API: Converse, Model: segmentAfter(parent, "/model/")}
	case "invoke", "invoke-with-response-stream":
		// Other vendors share this path, and an ARN may hide which it is.
		if model := segmentAfter(parent, "/model/"); strings.Contains(model, "claude") || strings.Contains(model, "anthropic.") || strings.HasPrefix(model, "arn:") {
			return Target{API: AnthropicMessages, Model: model}
		}
	default:
		return googleRouteOf(path)
	}
	return Target{}
}

// googleRouteOf reads a path that ends in ":method". The model may hold a colon too.
func googleRouteOf(path string) Target {
	colon := strings.LastIndexByte(path, ':')
	resource := path[:max(colon, 0)]
	t := Target{Model: segmentAfter(resource, "/models/")}
	switch method := strings.ToLower(path[colon+1:]); {
	case method == "generatecontent" || method == "streamgeneratecontent":
		t.API = Gemini
	case method != "rawpredict" && method != "streamrawpredict":
		return Target{}
	case strings.Contains(resource, "/publishers/anthropic/"):
		t.API = AnthropicMessages
	case strings.Contains(resource, "/publishers/mistralai/"):
		t.API = ChatCompletions
	}
	if t.Model == "count-tokens" {
		t.Model = "" // the body names it
	}
	return t
}

// segmentAfter returns the unescaped rest of the path after the marker, or "".
func segmentAfter(path, marker string) string {
	_, rest, _ := strings.Cut(path, marker)
	if unescaped, err := url.PathUnescape(rest); err == nil {
		return unescaped
	}
	return rest
}

func providerOf(host, port, path string) string {
	for domain, more := host, true; more; _, domain, more = strings.Cut(domain, ".") {
		switch name := hosts[domain]; name {
		case "":
		case "cloudflare-ai-gateway":
			if segments := strings.SplitN(path, "/", 6); len(segments) == 6 { // /v1/ACCOUNT/GATEWAY/UPSTREAM/...
				return cmp.Or(cloudflareUpstreams[segments[4]], name)
			}
			return name
		default:
			return name
		}
	}
	service, _, _ := strings.Cut(host, ".")
	under := func(domain string) bool { return strings.HasSuffix(host, "."+domain) }
	switch {
	case under("googleapis.com") && strings.HasSuffix(service, "aiplatform"):
		return "google-vertex"
	case under("sandbox.googleapis.com") && strings.HasSuffix(service, "cloudcode-pa"):
		return "google-antigravity"
	case under("googleapis.com") && strings.HasSuffix(service, "cloudcode-pa"):
		return "google-gemini-cli"
	case (under("amazonaws.com") || under("api.aws")) && slices.ContainsFunc(strings.Split(host, "."), isBedrockLabel):
		return "amazon-bedrock"
	case under("api.aws") && service == "aws-external-anthropic":
		return "anthropic"
	case isLocal(host):
		return cmp.Or(localPorts[port], "local")
	}
	return ""
}

func isBedrockLabel(label string) bool { return strings.HasPrefix(label, "bedrock-") }

func isLocal(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsPrivate() || addr.IsUnspecified()
	}
	return host != "" && !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}
