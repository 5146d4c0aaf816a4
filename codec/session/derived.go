package session

import (
	"strconv"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// message returns the message that an entry puts in the context, or zero.
func (d *decoder) message(doc *span.Doc, k kind, root driver.Node) driver.Node {
	var message driver.Node
	switch k {
	case compactionEntry:
		message = derive(doc, root, "compactionSummary", "summary", "tokensBefore")
	case branchSummaryEntry:
		message = derive(doc, root, "branchSummary", "summary", "fromId")
	case customMessageEntry:
		message = derive(doc, root, "custom", "customType", "content", "display", "details")
	default:
		message = doc.Get(root, "message")
		if d.tree.version < latestVersion && string(doc.Word(message, "role")) == "hookMessage" {
			doc.Set(message, "role", chain.Value(`"custom"`))
		}
	}
	if d.view.AsUser {
		return asUser(doc, message)
	}
	return message
}

// derive makes a message of an entry's own members.
func derive(doc *span.Doc, root driver.Node, role string, members ...string) driver.Node {
	message := doc.Literal(`{"role":"` + role + `"}`)
	for _, name := range members {
		doc.Set(message, name, doc.Value(doc.Get(root, name)))
	}
	if at, err := time.Parse(time.RFC3339, string(doc.Word(root, "timestamp"))); err == nil {
		doc.Set(message, "timestamp", strconv.AppendInt(nil, at.UnixMilli(), 10))
	}
	return message
}

// asUser returns the user message that a model gets in place of one of the
// session's own roles, or zero if it gets none.
func asUser(doc *span.Doc, message driver.Node) driver.Node {
	member := func(name string) chain.Value { return doc.Value(doc.Get(message, name)) }
	var content chain.Value
	switch string(doc.Word(message, "role")) {
	case "compactionSummary":
		content = chain.Quote("The earlier conversation was condensed to this summary:\n\n" + member("summary").String())
	case "branchSummary":
		content = chain.Quote("The conversation has returned from a side branch, summarized here:\n\n" + member("summary").String())
	case "custom":
		content = member("content")
	case "bashExecution":
		if member("excludeFromContext").Is("true") {
			return 0
		}
		content = chain.Quote(describeShell(member))
	default:
		return message
	}
	user := doc.Literal(`{"role":"user"}`)
	doc.Set(user, "content", content)
	return user
}

func describeShell(member func(string) chain.Value) string {
	lines := []string{"The user ran a shell command:", "$ " + member("command").String()}
	if output := member("output"); output.Blank() {
		lines = append(lines, "[It printed nothing.]")
	} else {
		lines = append(lines, output.String())
	}
	if code := member("exitCode"); member("cancelled").Is("true") {
		lines = append(lines, "[It was cancelled.]")
	} else if code.Exists() && !code.Is("0") {
		lines = append(lines, "[Exit status "+code.String()+".]")
	}
	if path := member("fullOutputPath"); member("truncated").Is("true") && !path.Blank() {
		lines = append(lines, "[The output is cut short. All of it is in "+path.String()+".]")
	}
	return strings.Join(lines, "\n")
}
