package gemini

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func (c *chat) Copy(w io.Writer, id string, edits []store.Edit, _ bool) error {
	if c.sessionID == "" || c.projectHash == "" {
		return errors.New("the session has lost its header, without which Gemini CLI cannot resume it")
	}
	messages, err := c.edited(id, edits)
	if err != nil {
		return err
	}
	if c.Whole {
		return c.writeDocument(w, id, messages)
	}
	return c.writeLog(w, id, messages)
}

// writeLog copies the log, and then makes the changes as the agent would: it rewinds to the
// first message that differs, and appends the rest anew.
func (c *chat) writeLog(w io.Writer, id string, messages []message) error {
	out := bufio.NewWriter(w) // Flush returns the first error of any write
	for _, r := range c.records {
		data, err := c.JSON(c.Entries.At(r.entry))
		if err != nil {
			return err
		}
		line := renamed(rawjson.Split(data), id)
		if set := line.Get("$set"); set.IsObject() {
			line = line.With("$set", renamed(rawjson.Split(set), id).JSON)
		}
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

func renamed(metadata rawjson.Object, id string) rawjson.Object {
	if metadata.Get("sessionId") == nil {
		return metadata
	}
	return metadata.WithText("sessionId", id)
}

// writeDocument keeps the older form, since the version that wrote it may read no other.
func (c *chat) writeDocument(w io.Writer, id string, messages []message) error {
	var document []store.Member
	for _, r := range c.records {
		value, err := c.JSON(c.Entries.At(r.entry))
		if err != nil {
			return err
		}
		if r.key == "sessionId" {
			value = chain.Quote(id)
		}
		document = append(document, store.Member{Name: r.key, Value: value})
	}
	objects := make([]rawjson.Object, len(messages))
	for i, m := range messages {
		objects[i] = m.Object
	}
	return store.WriteDocument(w, document, objects)
}
