package mw

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// Portable leaves in a request only what every API has: text, attachments, reasoning, and calls of functions with
// their results. Any other block becomes the text that it holds, or a note if it holds none.
func Portable(texts Placeholders) chain.Middleware {
	texts = texts.WithDefaults()
	hasOtherRole := func(t *chain.Turn) bool { return t.Role() == chain.OtherRole }
	isOtherCall := func(b *chain.Block) bool { return b.Kind() == chain.Call && !b.Holds(chain.FieldArguments) }
	inPrompt := chain.Once(func(tr *chain.Transcript) { texts.plainBlocks(tr.SystemPrompt()) })
	return func(next chain.Stage) chain.Stage {
		rest := newAsText(hasOtherRole, isOtherCall, &texts)
		return inPrompt(chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
			if hasOtherRole(t) {
				giveNearestRole(t)
			}
			if texts.plainBlocks(t); t.Role() == chain.System && t.First() == nil {
				t.Drop("the system message holds only settings; leave it out")
			} else {
				rest.visit(t)
			}
		})(next))
	}
}

func giveNearestRole(t *chain.Turn) {
	const reason = "no other API knows the message's role; use the nearest"
	role, content := usualRole(t), t.Member("content")
	if t.First() != nil {
		t.Recast(cmp.Or(role, chain.User), reason)
	} else if role != 0 { // the codec has not decoded its content
		t.Recast(role, reason)
		t.AppendText(readable(content), reason)
	}
}

// plainBlocks converts the blocks of t that not every API has.
func (p *Placeholders) plainBlocks(t *chain.Turn) {
	for b := range t.BlocksOf(^(chain.Text | chain.Image | chain.Call | chain.Thinking | chain.Data)) {
		switch text, reason := portableText(b, p); {
		case b.Kind() == chain.File && liftImages(b) && text == "":
			b.Drop("the document held only images; keep those")
		case isCachePoint(b):
			b.Drop("a cache marker has no form in another API; leave it out")
		case text != "":
			b.ReplaceWithText(text, reason)
		case b.Kind() != chain.File:
			b.ReplaceWithText(p.CutMedium, "the block has no form in another API; replace it with a note")
		}
	}
}

// liftImages moves the images inside a document to directly after it, and reports whether there were any.
func liftImages(document *chain.Block) bool {
	t, inner := document.Turn(), document.Inner()
	if inner == nil || !inner.Has(chain.Image) {
		return false
	}
	blocks := slices.Collect(t.Blocks())
	later := blocks[slices.Index(blocks, document)+1:]
	for _, b := range append(slices.Collect(inner.BlocksOf(chain.Image)), later...) {
		t.Take(b, "no other API has documents made of blocks; put the images after the text")
	}
	return true
}

// textType matches the media types of files that a model reads as text.
const textType lazyregexp.Regexp = `^text/|/(json|xml|txt|md|csv|html)$`

// portableText returns the text that stands for b, or "" if it has none.
func portableText(b *chain.Block, texts *Placeholders) (text, reason string) {
	reason = "the block has no form in another API; keep what it says as text"
	cited := readable(b.Member("citationsContent.content")) // without the passages that it cites
	switch said := cmp.Or(b.Member("guardContent.text.text").String(), cited); {
	case b.Kind() == chain.File:
		return fileText(b), "the document is text; write it as that"
	case b.Text().IsString() || said != "":
		return cmp.Or(said, b.Text().String()), reason
	}
	return texts.labelled(b.Object()), reason
}

func fileText(b *chain.Block) string {
	if mediaType, data, _ := b.Attachment(); data != nil && textType.MatchString(mediaType) {
		text, err := base64.StdEncoding.AppendDecode(nil, data)
		if err != nil || !utf8.Valid(text) {
			return ""
		}
		return string(text)
	}
	var pieces []string
	b.EditText(func(text string) string {
		pieces = append(pieces, text)
		return text
	}, "")
	return strings.Join(pieces, "\n")
}
