package interactions

import (
	"bytes"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

func encode(r *wire.Request, turns []*chain.Turn) {
	for _, t := range turns {
		step := t.Origin.Node
		// The input may be a string or a list of content, as a short form of one user step. The
		// short form cannot be mixed with steps, so it becomes a real step once other turns are
		// added.
		isShort := isLoose(t) || t.Role() == chain.User && r.Kind(step) == '"'
		gainsSteps := isShort && len(turns) > 1 && (r.Composing || t.Facts().Seq == 0 && t == r.Latest())
		switch {
		case t.Role() == chain.Assistant:
			encodeReply(r, t)
		case isShort && (gainsSteps || wire.Rebuilt(t)):
			encodeMessage(r, r.Literal(userInput), t)
		case isLoose(t):
			for b := range t.Blocks() {
				r.Emit(b.Origin.Node)
			}
		case !wire.Rebuilt(t):
			r.Emit(step)
		case t.Role() == chain.Result:
			r.StoreContent(step, "result", t, isContent, newShape, true)
			r.Emit(step)
		default:
			encodeMessage(r, step, t)
		}
	}
}

// isStep reports whether b is written as a step of its own, and not inside the content of a step.
func isStep(b *chain.Block) bool {
	return b.Kind()&(chain.Thinking|chain.Call|chain.ServerCall|chain.ServerResult) != 0 || otherStep.Of(b)
}

func isContent(b *chain.Block) bool { return !isStep(b) }

// encodeMessage writes a user or system turn. Blocks that must be steps, which a rule may have
// moved here from an assistant turn, are written after it.
func encodeMessage(r *wire.Request, step driver.Node, t *chain.Turn) {
	r.StoreContent(step, "content", t, isContent, newShape, false)
	r.Emit(step)
	for b := range t.Blocks() {
		if isStep(b) {
			emitStep(r, b)
		}
	}
}

var (
	// newCall has no signature, because that is written as a thought step.
	newCall = wire.NewShape(chain.Call, `{"type":"function_call"}`, wire.Paths{
		ID: "id", Name: "name", Arguments: "arguments",
	})

	audio = wire.NewShape(chain.File, `{"type":"audio"}`, inline)
	video = wire.NewShape(chain.File, `{"type":"video"}`, inline)
)

var newContent = wire.BlockShapes{
	Text: text, Image: image,
	LinkedImage: wire.NewShape(chain.Image, `{"type":"image"}`, wire.Paths{Text: "uri"}),
	Document:    wire.NewShape(chain.File, `{"type":"document"}`, inline),
	LinkedDocument: wire.NewShape(chain.File, `{"type":"document","mime_type":"application/pdf"}`, wire.Paths{
		Text: "uri",
	}),
}

func newShape(b *chain.Block) *wire.Shape {
	shape := newContent.For(b)
	switch {
	case shape != newContent.Document:
	case bytes.HasPrefix(b.Name().Bytes(), []byte("audio/")):
		return audio
	case bytes.HasPrefix(b.Name().Bytes(), []byte("video/")):
		return video
	}
	return shape
}

// encodeReply writes an assistant turn as a run of steps.
func encodeReply(r *wire.Request, t *chain.Turn) {
	// The API expects a reply with thoughts to start with one. If the turn has no thinking, the
	// first signature that needs a thought step is therefore written before everything else.
	var opener *chain.Block
	if !t.Has(chain.Thinking) {
		for b := range t.Blocks() {
			if emitSignature(r, b) {
				opener = b
				break
			}
		}
	}
	out := output{r: r, content: r.List(), reshaped: wire.Rebuilt(t)}
	for b := range t.Blocks() {
		if b != opener && emitSignature(r, b) || isStep(b) {
			out.finish()
		}
		if isStep(b) {
			emitStep(r, b)
		} else {
			out.add(b)
		}
	}
	out.finish()
}

// emitSignature emits a thought step if a rule or a session has put a signature on
// another kind of block, and reports whether it did.
func emitSignature(r *wire.Request, b *chain.Block) bool {
	signature, step := b.Signature(), b.Origin.Node
	if b.Kind() == chain.Thinking || signature.Blank() {
		return false
	}
	if wire.Whole(b) && (!call.Of(b) || r.Original(r.Get(step, "signature"))) {
		return false
	}
	r.Emit(thought.New(&r.Doc, &wire.Fields{chain.FieldSignature: slices.Clone(signature)}))
	if wire.Whole(b) {
		r.Set(step, "signature", nil)
	}
	return true
}

func emitStep(r *wire.Request, b *chain.Block) {
	switch {
	case wire.Whole(b):
		r.Emit(b.Origin.Node)
	case b.Kind() == chain.Call:
		r.Emit(newCall.Compose(&r.Doc, b))
	case b.Kind() == chain.Thinking:
		step := thought.Compose(&r.Doc, b)
		if !b.Text().Blank() {
			summary := r.List()
			summary.Add(text.Compose(&r.Doc, b))
			summary.Store(step, "summary")
		}
		r.Emit(step)
	}
}

// An output gathers the content of a reply into model_output steps.
type output struct {
	r        *wire.Request
	reshaped bool
	step     driver.Node // the step being filled
	from     driver.Node // the input step that the content came from, or zero
	content  wire.List
}

func (o *output) add(b *chain.Block) {
	r, from := o.r, b.Origin.Message
	if o.step == 0 || from != o.from {
		o.finish()
		o.step, o.from = from, from
		// Reuse the input step only once, and only if it is the model's. A rule may have split a
		// step's content, or moved content here from a user turn.
		isOwn := !o.reshaped || string(r.Word(from, "type")) == "model_output" && r.Claim(from)
		if !isOwn {
			o.step = r.Literal(modelOutput)
		}
		r.Emit(o.step)
		if isOwn && !wire.Whole(b) {
			return // the step's content is a string, and needs no rewriting
		}
	}
	if o.reshaped {
		o.content.Add(r.Node(b, newShape))
	}
}

func (o *output) finish() {
	if o.content.Len() > 0 {
		o.content.Store(o.step, "content")
	}
	o.step = 0
}
