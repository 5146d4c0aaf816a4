package gemini

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func (c *chat) Copy(w io.Writer, how store.Copying) error {
	if c.sessionID == "" || c.projectHash == "" {
		return errors.New("the session has lost its header, without which Gemini CLI cannot resume it")
	}
	messages := c.edited(how.ID, slices.Collect(how.Edits))
	if c.IsDocument {
		return c.writeDocument(w, how.ID, messages)
	}
	return c.writeLog(w, how.ID, messages)
}

// writeLog copies the log, and then records the changes as Gemini CLI would: it appends a $rewindTo for the first
// message that differs, followed by all messages from there on.
func (c *chat) writeLog(w io.Writer, id string, messages []rawjson.Object) error {
	out := bufio.NewWriter(w) // Flush returns the first error of any write
	for _, r := range c.records {
		line := rawjson.Split(c.JSON(r.entry)).Update("sessionId", chain.Quote(id)).Update("$set.sessionId", chain.Quote(id))
		fmt.Fprintf(out, "%s\n", []byte(line.JSON))
	}
	same := 0
	for same < min(len(messages), len(c.stored)) && bytes.Equal(messages[same].JSON, c.stored[same].JSON) {
		same++
	}
	if same < len(c.stored) {
		fmt.Fprintf(out, "{\"$rewindTo\":%s}\n", []byte(c.stored[same].Get("id")))
	}
	for _, m := range messages[same:] {
		fmt.Fprintf(out, "%s\n", []byte(m.JSON))
	}
	return out.Flush()
}

// writeDocument writes the older format of a single document, since the version that wrote the original may not read
// logs.
func (c *chat) writeDocument(w io.Writer, id string, messages []rawjson.Object) error {
	var document []store.Member
	for _, r := range c.records {
		value := c.JSON(r.entry)
		if r.key == "sessionId" {
			value = chain.Quote(id)
		}
		document = append(document, store.Member{Name: r.key, Value: value})
	}
	return store.WriteDocument(w, document, messages)
}
