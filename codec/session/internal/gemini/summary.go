package gemini

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// apiError starts the message that Gemini CLI stores for a failed request, which it does only in interactive mode.
const apiError = "[API Error: "

const (
	statusPattern = lazyregexp.Regexp(`(?:code\\*"|[Ss]tatus): ?([45]\d\d)\b`)
	folderPattern = lazyregexp.Regexp(`(?m)^(?:  - |I'm currently working in the directory: )(.+)$`)
)

func (c *chat) Summary() store.Summary {
	s := store.Summary{ID: c.sessionID, Title: c.title, Folder: c.folder(), Failures: c.takenBack}
	for _, m := range c.stored[lastReply(c.stored)+1:] {
		if m.isFailure() {
			s.Failures++
			text, _ := firstText(m.parts)
			s.Failure = strings.TrimSuffix(strings.TrimPrefix(string(text), apiError), "]")
		}
	}
	if match := statusPattern.Compiled().FindStringSubmatch(s.Failure); match != nil {
		s.Status, _ = strconv.Atoi(match[1])
	}
	return s
}

func (m message) isFailure() bool { return m.kind == "error" && opensWith(m.parts, apiError) }

// lastReply returns the index of the last message that a model wrote, or -1.
func lastReply(messages []message) int {
	for i, m := range slices.Backward(messages) {
		if m.kind == "gemini" && !opensWith(m.parts, interruptedReply) && !opensWith(m.parts, binaryReceipt) {
			return i
		}
	}
	return -1
}

// folder returns the working directory. The header has only its hash, so folder looks for a path with that hash in the
// description of the workspace.
func (c *chat) folder() string {
	for _, m := range c.stored {
		if m.kind != "user" || !opensWith(m.parts, contextTag) {
			continue
		}
		text, _ := firstText(m.parts)
		for _, match := range folderPattern.Compiled().FindAllSubmatch(text, -1) {
			if path := string(match[1]); hashOf(path) == c.projectHash {
				return path
			}
		}
	}
	return ""
}
