package recovery

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
	"github.com/turnwash/turnwash/mw"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// narrow returns the plans that remove only what the error names. A provider names one fault at a time, and
// there may be many, so each such step is proposed at most twice. After that, broader steps are tried. Removing
// an attachment is proposed four times, because the broader steps for attachments lose much more. Only the error
// can name a call in the stored history, so that has no such limit.
func (s *Search) narrow(a *Attempt) []Plan {
	return slices.DeleteFunc(slices.Clone(a.named), func(p Plan) bool {
		s.narrowed[p[0].Name]++
		return s.narrowed[p[0].Name] > 2+map[string]int{"no-bad-media": 2, "stored-results": lossyAttempts}[p[0].Name]
	})
}

// namedSteps returns the plans that change only the member or the blocks that an error names. If it names a
// signed block, the plan covers all signed blocks of that turn. If it names an unknown block, the plan covers
// all blocks of that type.
func (s *Search) namedSteps(a *Attempt) []Plan {
	e, blamed := a.Error, s.Blamed(a.Error, a.Body, a.Rules)
	isNamed := func(p *part) bool { return slices.Contains(blamed, p.Place) || s.isDescribed(p, e.Names) }
	turns, types := make(map[int]bool), make(map[string]bool)
	for _, p := range s.history.parts {
		if p.class == Signed && (isNamed(&p) || p.Place == ContainersPlace && e.Kind == api.ExpiredState && blamed == nil) {
			turns[p.turn] = true
		} else if p.class == Unknown && (isNamed(&p) || slices.Contains(e.Names, p.kind)) {
			types[p.kind] = true
		}
	}
	unknown := s.history.where(func(p *part) bool { return p.class == Unknown && types[p.kind] })
	signed := s.history.where(func(p *part) bool { return p.class == Signed && turns[p.turn] })
	summaries := s.history.where(func(p *part) bool { return p.class == Summaries && isNamed(p) })
	attachments := s.history.where(func(p *part) bool {
		return p.class <= Documents && e.Kind != api.NoMedia && mayBeAbout(e, p.class) && isNamed(p)
	})
	plans := []Plan{s.storedResults(e), s.members(a), onBlocks("known-blocks", unknown)}
	// An error about the shape of a message, or about a limit, is no reason to remove blocks of that message.
	isAboutBlocks := slices.ContainsFunc(s.Steps, func(step Step) bool {
		return step.Takes != 0 && slices.Contains(step.Helps, e.Kind)
	})
	if e.Kind == api.Unknown || isAboutBlocks && e.Limit == 0 {
		if signed != nil && (e.Kind == api.Unknown || e.Kind == api.MissingItem) {
			plans = append(plans, s.planOf("no-item-ids"))
		}
		plans = append(plans, onBlocks("no-reasoning", signed), onBlocks("no-bad-media", attachments),
			onBlocks("no-summary", summaries))
	} else if e.Kind != api.Member {
		plans = plans[:2]
	}
	return slices.DeleteFunc(plans, func(p Plan) bool { return len(p) == 0 })
}

// storedResults returns the plan that answers the calls which an error names, and which the request does not
// have. The step changes only a request whose earlier history is on the server.
func (s *Search) storedResults(e *api.Error) (plan Plan) {
	const callID lazyregexp.Regexp = `^([a-z]+[_-])+[\w-]*[\dA-Z]|^[a-zA-Z\d]*\d[a-zA-Z\d]*$`
	for _, name := range e.Names {
		if slices.Contains(e.Hints, api.Pairing) && callID.MatchString(name) && !bytes.Contains(s.Body, []byte(name)) {
			plan = append(plan, PlanStep{Use: Use{Name: "stored-results", Member: name, In: e.CallSort}})
		}
	}
	return plan
}

// isDescribed reports whether one of the names is the id, link or media type of a part.
func (s *Search) isDescribed(p *part, names []string) bool {
	const searched = 4096 // ids and media types stand before a block's data, so its start is enough
	return p.size > 0 && slices.ContainsFunc(names, func(name string) bool {
		return idLike.MatchString(name) && !tooCommon.MatchString(name) &&
			bytes.Contains(s.Body[p.Offset:][:min(p.size, searched)], []byte(name))
	})
}

const (
	// idLike matches a name that could be an id, a link or a media type.
	idLike lazyregexp.Regexp = `^..+[\d/.-]`
	// tooCommon matches a name that many blocks contain, so that it singles out none.
	tooCommon   lazyregexp.Regexp = `^(image/(png|jpeg)|base64|.{0,3})$`
	memberPath  lazyregexp.Regexp = `^[\w$|-]{1,130}(\.[\w$|-]{1,130})*$`
	underscored lazyregexp.Regexp = `\B_[a-z]`
	// essential matches the members that carry the conversation itself, which are never deleted.
	essential lazyregexp.Regexp = `(?i)^(role|content|type|text|parts|output|source|data|url|function|` +
		`tool_?(use|result|calls|call_id|use_id)|call_id|function_?(call|response)|image_url|inline_?data|image|document)$`
)

// members returns a plan that deletes the member that an error names. The plan has one step for each type of
// message or block that has the member at the error's position.
func (s *Search) members(a *Attempt) (plan Plan) {
	e := a.Error
	if e.Kind != api.Unknown && !slices.Contains(e.Hints, api.Member) && e.Kind != api.Reasoning {
		return nil
	}
	at := append(slices.Clone(e.Positions), api.Position{Message: -1})[0]
	paths := memberPaths(at.Path, e.Names)
	find := func(o chain.Object, isMessage bool, where chain.Place) {
		i := slices.IndexFunc(paths, func(path string) bool { return o.Member(path) != nil })
		isThere := at.Message < 0 || int(where.Message) == at.Message && isMessage != at.InList
		// In formats such as Gemini's a block's first member is its type, and that member must not be
		// deleted.
		in := typeOf(o, isMessage)
		if i >= 0 && isThere && memberPath.MatchString(in) && !slices.Contains(strings.Split(paths[i], "|"), in) {
			plan = plan.with(PlanStep{Use: Use{Name: "no-member", Member: paths[i], In: in}})
		}
	}
	s.walk(a.Body, chain.Chain{}, func(t *chain.Turn) {
		find(t.Message(), true, t.Place())
		if t.Role() == chain.Result {
			find(t.Object(), false, t.Place())
		}
		for b := range t.AllBlocks() {
			find(b.Message(), true, b.Place())
			if b.Kind() != chain.Data && (at.Block < 0 || int(b.Place().Block) == at.Block) {
				find(b.Object(), false, b.Place())
			}
		}
	})
	return plan
}

// memberPaths returns the paths that a refused member may have, the longest first. An error's path may mix
// the names of types with those of members, as in content.text.cache_control, so every suffix is a
// candidate.
func memberPaths(path, names []string) (paths []string) {
	for _, name := range append(slices.Clone(names), "") {
		steps := slices.Concat(path, strings.FieldsFunc(name, func(r rune) bool { return r == '.' }))
		if len(steps) == 0 || essential.MatchString(steps[len(steps)-1]) {
			continue
		}
		for i, step := range steps {
			camel := underscored.Compiled().ReplaceAllStringFunc(step, func(s string) string { return strings.ToUpper(s[1:]) })
			if camel != step {
				steps[i] = step + "|" + camel // Google's errors say mime_type where its clients send mimeType
			}
		}
		for i := range steps {
			paths = append(paths, strings.Join(steps[i:], "."))
		}
		if path == nil { // some formats nest a block's members, as in toolUse.name
			paths = append(paths, "toolResult|toolUse|image_url|function."+paths[len(paths)-1])
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !memberPath.MatchString(path) })
}

// undecodable returns the plan that removes the attachments which turnwash cannot decode.
func (s *Search) undecodable() Plan {
	if s.damaged == nil {
		s.damaged = []uint64{}
		s.eachBlock(s.Body, func(b *chain.Block) {
			if b.IsMedium() && mw.Damaged(s.Context, b, s.MaxPixels) {
				s.damaged = append(s.damaged, s.history.fingerprints[b.Place().Offset])
			}
		})
	}
	return onBlocks("no-bad-media", s.damaged)
}
