package opencode

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// An opencode id is a prefix, a 48-bit stamp in hexadecimal, and 14 random letters and digits. The stamp is the time in
// milliseconds, followed by a counter of counterBits bits. opencode sorts by id.
const counterBits = 12

func formatID(prefix string, stamp int64, entropy []byte) string {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	id := fmt.Appendf(nil, "%s_%012x", prefix, stamp&(1<<48-1))
	for _, b := range entropy[:14] {
		id = append(id, alphabet[int(b)%len(alphabet)])
	}
	return string(id)
}

// newID returns a session id. Its stamp is inverted, so that newer sessions sort first.
func newID() string {
	return formatID("ses", ^(time.Now().UnixMilli()<<counterBits + 1), []byte(rand.Text()))
}

// A renewer gives new ids to the messages and parts of a copy, because `opencode import` silently skips any message or
// part whose id is already in the database.
type renewer struct {
	session string
	stamp   int64
}

// next returns an id that sorts after the previous one. Its random part is derived from the session's id, so it differs
// between copies.
func (r *renewer) next(prefix string) string {
	r.stamp++
	entropy := sha256.Sum256(fmt.Appendf(nil, "%s %d", r.session, r.stamp))
	return formatID(prefix, r.stamp, entropy[:])
}

// renew returns the messages of a copy in the export format. It gives them new ids, and adjusts their times so that
// opencode sorts them in this order.
func (x *export) renew(messages []*message, session string) []rawjson.Object {
	r := renewer{session: session}
	var exported []rawjson.Object
	ids := make(map[string]string) // the new id for each old id
	newIDs := make(map[*message]string)
	created, prompt := x.info.Int("time.created"), ""
	if len(messages) > 0 {
		created = min(created, cmp.Or(messages[0].created(), created))
	}
	for _, m := range messages {
		if m.info.JSON == nil {
			m.info = x.newInfo(m.byUser)
		}
		if created = max(created, m.created()); m.created() < created {
			m.info = m.info.With("time.created", rawjson.Int(created))
		}
		r.stamp = max(r.stamp, created<<counterBits)
		id := r.next("msg")
		info := m.info.WithText("id", id).WithText("sessionID", session)
		if m.byUser {
			prompt = id
		} else {
			info = info.WithText("parentID", cmp.Or(ids[m.parent], prompt, id))
		}
		newIDs[m] = id
		if m.id != "" {
			ids[m.id] = id
		}
		var parts []rawjson.Object
		for _, part := range m.parts {
			if part.Get("tail_start_id") != nil {
				part = part.WithText("tail_start_id", cmp.Or(newIDs[m.keeps], ids[part.Text("tail_start_id")], id))
			}
			parts = append(parts, r.renewPart(part, id))
		}
		exported = append(exported, rawjson.Literal(`{"info":%s,"parts":%s}`, info.JSON, rawjson.Array(parts)))
	}
	return exported
}

// renewPart gives new ids to a part and to the attachments of a tool's result, which are parts too.
func (r *renewer) renewPart(part rawjson.Object, message string) rawjson.Object {
	owned := func(part rawjson.Object) rawjson.Object {
		return part.WithText("id", r.next("prt")).WithText("sessionID", r.session).WithText("messageID", message)
	}
	part, files := owned(part), part.List("state.attachments")
	for i, file := range files {
		files[i] = owned(file)
	}
	return part.Update("state.attachments", rawjson.Array(files))
}

// newInfo returns the info of a new message, with the members that `opencode import` requires, except for the ids.
func (x *export) newInfo(byUser bool) rawjson.Object {
	const prompt = `{"role":"user","time":{"created":0},"agent":%s,"model":{"providerID":%s,"modelID":%s}}`
	const reply = `{"providerID":%s,"modelID":%s,"role":"assistant","mode":%s,"agent":%s,"finish":"stop",` +
		`"time":{"created":0,"completed":0},"path":{"cwd":%s,"root":%s},"cost":0,` +
		`"tokens":` + noTokens + `}`
	name, folder := chain.Quote(cmp.Or(x.info.Text("agent"), "build")), chain.Quote(x.info.Text("directory"))
	provider, id := chain.Quote(x.model.provider), chain.Quote(x.model.id)
	if byUser {
		return rawjson.Literal(prompt, name, provider, id)
	}
	return rawjson.Literal(reply, provider, id, name, name, folder, folder)
}
