package gemini

import (
	"bytes"
	"errors"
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
	messages := c.edited(how.To, slices.Collect(how.Edits))
	// Gemini CLI deletes a chat that was last updated long ago, and resumes the one that was updated last.
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	renewed := func(metadata rawjson.Object) rawjson.Object {
		return metadata.WithText("lastUpdated", now).WithText("summary", how.Title)
	}
	if !c.IsDocument {
		return c.writeLog(w, how, messages, renewed(rawjson.Object{}))
	}
	// The version that wrote a single document may not read logs.
	for i, m := range messages {
		messages[i] = how.Moved(m)
	}
	header := c.Stored(c.last).With("messages", nil).WithText("sessionId", how.To)
	return store.WriteDocument(w, renewed(header), messages)
}

// writeLog copies the log, and then records the changes as Gemini CLI would: it appends a $rewindTo for the first
// message that differs, followed by all messages from there on.
func (c *chat) writeLog(w io.Writer, how store.Copying, messages []rawjson.Object, metadata rawjson.Object) error {
	log, id, same := store.Rewrite{Index: c.Index}, chain.Quote(how.To), 0
	for same < min(len(messages), len(c.stored)) && bytes.Equal(messages[same].JSON, c.stored[same].JSON) {
		same++
	}
	if same < len(c.stored) {
		log.Append(c.last, rawjson.Literal(`{"$rewindTo":%s}`, c.stored[same].Get("id")))
	}
	for _, line := range append(messages[same:], rawjson.Literal(`{"$set":%s}`, metadata.JSON)) {
		log.Append(c.last, line)
	}
	return log.Write(w, func(line rawjson.Object, _ int64) rawjson.Object {
		return how.Moved(line.Update("sessionId", id).Update("$set.sessionId", id))
	})
}
