package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Summary describes the session.
func (s *Session) Summary() (Summary, error) {
	summary, err := ask(s, store.Dialect.Summary)
	if err != nil {
		return summary, err
	}
	summary.Agent, summary.Messages, summary.Damage = s.index.Format.Agent.Name, s.length, s.index.Notes
	for seq := s.length - 1; seq >= 0 && summary.Answered == 0; seq-- {
		m, _ := s.message(seq)
		if m.Is("role", "assistant") && !m.Is("stopReason", "error") && !m.Get("content").Empty() {
			summary.Answered, summary.Replied = seq+1, m.Int("timestamp")
		}
	}
	// The name of the file's folder tells apart two files with one id.
	folder := filepath.Base(filepath.Dir(s.index.Path))
	identity := sha256.Sum256(fmt.Appendln(nil, folder, summary.ID, summary.Answered, summary.Replied))
	summary.Tag = hex.EncodeToString(identity[:])[:store.TagLength]
	const promptsTried = 16
	for seq := 0; seq < min(s.length, promptsTried) && summary.Title == ""; seq++ {
		if m, facts := s.message(seq); m.Is("role", "user") && !facts.Synthetic {
			summary.Title = titleOf(m.In("content"))
		}
	}
	return summary, s.index.Err()
}

// message returns one message of the history. After an error, which the index keeps, the message is empty.
func (s *Session) message(seq int) (rawjson.Object, chain.Facts) {
	m, err := s.index.Dialect.Message(seq)
	if s.index.Fail(err); err != nil {
		return rawjson.Object{}, m.Facts
	}
	defer s.index.Release(m.Document)
	return rawjson.Split(m.Append(nil, m.Node)), m.Facts
}

// titleOf returns the first line of the first text in content that the user wrote. It skips texts that start with "<",
// because agents wrap their own text in tags.
func titleOf(content rawjson.Object) string {
	texts := []chain.Value{content.JSON}
	for _, block := range content.List("") {
		texts = append(texts, block.Get("text"))
	}
	for _, text := range texts {
		line, _, _ := strings.Cut(strings.TrimSpace(text.String()), "\n")
		if text.IsString() && line != "" && line[0] != '<' {
			const longest = 200
			return strings.ToValidUTF8(line[:min(len(line), longest)], "")
		}
	}
	return ""
}
