package ruletest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
)

var (
	turnPattern  = regexp.MustCompile(`(?s)^(\w+)(?:\((.*?)\))?(!?):(.*)$`)
	blockPattern = regexp.MustCompile(` (\w+)(?:\(([^)]*)\))?(\*?)`)
)

// messages turns the notation into a session's list of messages.
func messages(t *testing.T, notation string) string {
	t.Helper()
	var list []string
	for turn := range strings.SplitSeq(notation, " | ") {
		parts := turnPattern.FindStringSubmatch(turn)
		require.NotNil(t, parts, "not a turn: %q", turn)
		role, detail, members := parts[1], chain.Quote(parts[2]), ""
		if role == "result" {
			role = "toolResult"
			members = fmt.Sprintf(`,"toolCallId":%s,"toolName":"f","isError":%t`, string(detail), parts[3] != "")
		} else if !detail.Empty() {
			members = `,"stopReason":` + string(detail)
		}
		require.Empty(t, blockPattern.ReplaceAllString(parts[4], ""), "not a block in %q", turn)
		var blocks []string
		for _, b := range blockPattern.FindAllStringSubmatch(parts[4], -1) {
			blocks = append(blocks, block(b[1], string(chain.Quote(b[2])), b[3] != ""))
		}
		list = append(list, fmt.Sprintf(`{"role":%q%s,"content":[%s]}`, role, members, strings.Join(blocks, ",")))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func block(kind, detail string, signed bool) string {
	members, signature := "", "thoughtSignature"
	switch kind {
	case "text":
		members = `,"text":` + detail
	case "thinking":
		members, signature = `,"thinking":`+detail, "thinkingSignature"
	case "call":
		kind, members = "toolCall", `,"id":`+detail+`,"name":"f","arguments":{}`
	case "image":
		members = `,"mimeType":"image/png","data":"AAAA"`
	}
	if signed {
		members += fmt.Sprintf(`,%q:"c2ln"`, signature)
	}
	return fmt.Sprintf(`{"type":%q%s}`, kind, members)
}
