# Every key that the first release took. Users have stored such files, so this one is never edited.
listen: 127.0.0.1:8787
admin: 0.0.0.0:9090
log-format: json
log-level: WARN
max-memory: 0x1000_0000
shutdown-delay: 5s
drain-timeout: 2m
route: [/short/=https://short.example.com]
recover: yes
lessons: lessons.json
upstream: &gateway https://gateway.example.com/?key=k
url: https://api.mistral.ai/v1/chat/completions
routes:
  - prefix: /anthropic
    upstream: https://api.anthropic.com
    minimal: true
  - prefix: /acme/
    upstream: *gateway
    provider: acme
    api: openai-completions
    model: 3.10
    reasoning: on
    always: [short-ids, alternate-roles]
    without: blank-text, recovery
    drop-orphans: true
    max-bytes: 1000
    image-max-px: 0
    image-max-bytes: 2000
    image-max-pixels: 3000
    budget-bytes: 1
    budget-images: 2
    budget-documents: 3
    budget-tokens: 4
    keep-images: 5
    clip-results: 6
    fit: true
    attempts: 7
    dry-run: true
    fail-closed: true
    no-websocket: true
    header-timeout: 1m30s
    body-timeout: 0
    save-refused: refused
