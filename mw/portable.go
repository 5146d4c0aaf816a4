package mw

import (
	"cmp"
	"encoding/base64"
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
	const noForm = "the block has no form in another API; "
	var hasLifted bool
	for b := range t.Blocks() {
		if hasLifted { // the images went to the end, so the later blocks must follow them there
			t.Take(b, lifted)
		}
		switch {
		case b.Kind()&(chain.Text|chain.Image|chain.Call|chain.Thinking|chain.Data) != 0:
		case b.Kind() == chain.File:
			hasLifted = plainDocument(b) || hasLifted
		case isCachePoint(b):
			b.Drop("a cache marker has no form in another API; leave it out")
		default:
			if text := p.portableText(b); text != "" {
				b.ReplaceWithText(text, noForm+"keep what it says as text")
			} else {
				b.ReplaceWithText(p.CutMedium, noForm+"replace it with a note")
			}
		}
	}
}

func (p *Placeholders) portableText(b *chain.Block) string {
	cited := readable(b.Member("citationsContent.content")) // without the passages that it cites
	if said := cmp.Or(b.Member("guardContent.text.text").String(), cited); said != "" || b.Text().IsString() {
		return cmp.Or(said, b.Text().String())
	}
	return p.labelled(b.Object())
}

const lifted = "no other API has documents made of blocks; put the images after the text"

// plainDocument writes a document that consists of text as that, and moves any images in it to the end of the turn.
func plainDocument(b *chain.Block) (hasImages bool) {
	if hasImages = b.Inner() != nil && b.Inner().Has(chain.Image); hasImages {
		for image := range b.Inner().BlocksOf(chain.Image) {
			b.Turn().Take(image, lifted)
		}
	}
	if text := fileText(b); text != "" {
		b.ReplaceWithText(text, "the document is text; write it as that")
	} else if hasImages {
		b.Drop("the document held only images; keep those")
	}
	return hasImages
}

// textType matches the media types of files that a model reads as text.
const textType lazyregexp.Regexp = `^text/|/(json|xml|txt|md|csv|html)$`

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
