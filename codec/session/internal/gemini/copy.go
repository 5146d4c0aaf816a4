package gemini

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/common"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func (c *chat) Copy(w io.Writer, id string, edits []store.Edit) error {
	if c.sessionID == "" || c.projectHash == "" {
		return errors.New("the session has lost its header, without which Gemini CLI cannot resume it")
	}
	messages, err := c.edited(id, edits)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps a write's error for Flush
	write := c.writeLog
	if c.Whole {
		write = c.writeDocument
	}
	if err := write(out, id, messages); err != nil {
		return err
	}
	return out.Flush()
}

// writeLog copies the log, and then makes the changes as the agent would: it rewinds to the
// first message that differs, and appends the rest anew.
func (c *chat) writeLog(out *bufio.Writer, id string, messages []message) error {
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
	return nil
}

func renamed(metadata rawjson.Object, id string) rawjson.Object {
	if metadata.Get("sessionId") == nil {
		return metadata
	}
	return metadata.WithText("sessionId", id)
}

// writeDocument keeps the older form, since the version that wrote it may read no other.
func (c *chat) writeDocument(out *bufio.Writer, id string, messages []message) error {
	var document []common.Member
	for _, r := range c.records {
		value, err := c.JSON(c.Entries.At(r.entry))
		if err != nil {
			return err
		}
		if r.key == "sessionId" {
			value = chain.Quote(id)
		}
		document = append(document, common.Member{Name: r.key, Value: value})
	}
	objects := make([]rawjson.Object, len(messages))
	for i, m := range messages {
		objects[i] = m.Object
	}
	common.WriteDocument(out, document, objects)
	return nil
}
