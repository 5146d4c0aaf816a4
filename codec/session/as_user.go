package session

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// asUser converts a message whose role only sessions have, such as compactionSummary, into the user message that a
// model receives for it. It returns zero if a model receives nothing. Other messages are returned unchanged.
func asUser(doc *span.Doc, message driver.Node) driver.Node {
	member := func(name string) chain.Value { return doc.Value(doc.Get(message, name)) }
	var content chain.Value
	switch string(doc.Word(message, "role")) {
	case "compactionSummary":
		const lead = "The earlier conversation was condensed to this summary:\n\n"
		content = chain.Quote(lead + member("summary").String())
	case "branchSummary":
		const lead = "The conversation has returned from a side branch, summarized here:\n\n"
		content = chain.Quote(lead + member("summary").String())
	case "system":
		return 0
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
	return doc.New(rawjson.Fill(`{"role":"user","content":%s}`, content))
}

// normalizeAttachment converts an image or a document to the common form. Extensions of pi and OpenClaw store them in
// other ways too: with Anthropic's "source" member, as an image with a URL, or as an "image" that is a PDF.
func normalizeAttachment(doc *span.Doc, n driver.Node) driver.Node {
	kind := string(doc.Word(n, "type"))
	if kind != "image" && kind != "document" {
		return n
	}
	source := doc.Get(n, "source")
	if doc.Kind(source) != '{' || doc.Get(n, "data") != 0 {
		source = n
	}
	mediaType, data := doc.Member(source, inline.Name), doc.Member(source, inline.Text)
	switch {
	case doc.Member(source, "type").Is("text"):
		return doc.New(rawjson.Fill(store.Text, data))
	case kind == "image" && !data.Exists():
		kind = "linkedImage"
	case kind == "image" && mediaType.Is("application/pdf"):
		kind = "document"
	case source == n:
		return n
	}
	return doc.New(rawjson.Fill(store.Attachment, chain.Quote(kind), mediaType, data, doc.Member(source, linked.Text)))
}

// describeShell returns the text that tells a model about a shell command which the user ran.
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
