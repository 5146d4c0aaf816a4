package gemini

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func (c *chat) Copy(w io.Writer, how store.Copying) error {
	if c.sessionID == "" || c.projectHash == "" {
		return errors.New("the session has lost its header, without which Gemini CLI cannot resume it")
	}
	messages := c.edited(how.ID, slices.Collect(how.Edits))
	// Gemini CLI deletes a chat that was last updated long ago, and resumes the one that was updated last.
	now := chain.Quote(time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	metadata := []store.Member{{Name: "lastUpdated", Value: now}, {Name: "summary", Value: chain.Quote(how.Title)}}
	if c.IsDocument {
		return c.writeDocument(w, how, metadata, messages)
	}
	return c.writeLog(w, how, metadata, messages)
}

// writeLog copies the log, and then records the changes as Gemini CLI would: it appends a $rewindTo for the first
// message that differs, followed by all messages from there on.
func (c *chat) writeLog(w io.Writer, how store.Copying, metadata []store.Member, messages []rawjson.Object) error {
	out, id := bufio.NewWriter(w), how.ID // Flush returns the first error of any write
	for _, r := range c.records {
		line := rawjson.Split(c.JSON(r.entry)).Update("sessionId", chain.Quote(id)).Update("$set.sessionId", chain.Quote(id))
		fmt.Fprintf(out, "%s\n", []byte(how.Moved(line).JSON))
	}
	same := 0
	for same < min(len(messages), len(c.stored)) && bytes.Equal(messages[same].JSON, c.stored[same].JSON) {
		same++
	}
	if same < len(c.stored) {
		fmt.Fprintf(out, "{\"$rewindTo\":%s}\n", []byte(c.stored[same].Get("id")))
	}
	for _, m := range messages[same:] {
		fmt.Fprintf(out, "%s\n", []byte(how.Moved(m).JSON))
	}
	for _, m := range metadata {
		fmt.Fprintf(out, "{\"$set\":{%q:%s}}\n", m.Name, []byte(m.Value))
	}
	return out.Flush()
}

// writeDocument writes the older format of a single document, since the version that wrote the original may not read
// logs.
func (c *chat) writeDocument(w io.Writer, how store.Copying, metadata []store.Member, messages []rawjson.Object) error {
	document := []store.Member{{Name: "sessionId", Value: chain.Quote(how.ID)}}
	for _, r := range c.records {
		if r.key != "sessionId" && !slices.ContainsFunc(metadata, func(m store.Member) bool { return m.Name == r.key }) {
			document = append(document, store.Member{Name: r.key, Value: c.JSON(r.entry)})
		}
	}
	for i, m := range messages {
		messages[i] = how.Moved(m)
	}
	return store.WriteDocument(w, append(document, metadata...), messages)
}
