package mw

import "github.com/turnwash/turnwash/chain"

// ReplyAfterResults puts an assistant turn with texts.Acknowledgement between a result and a following user turn
// that has text, an image or a file.
func ReplyAfterResults(texts Placeholders) chain.Middleware {
	text := texts.WithDefaults().Acknowledgement
	const reason = "the user speaks right after a result; put an assistant turn between"
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if prev.Role() != chain.Result || t.Role() != chain.User || !t.Has(chain.Text|chain.Image|chain.File) {
			return nil
		}
		return t.Transcript().NewTurn(chain.Assistant, text, reason)
	})
}

// ReplyBeforeDocuments puts an assistant turn with texts.Acknowledgement between results and a user's document, which
// would otherwise share a message.
func ReplyBeforeDocuments(texts Placeholders) chain.Middleware {
	text := texts.WithDefaults().Acknowledgement
	const reason = "a document cannot share a message with results; put a reply between them"
	return func(next chain.Stage) chain.Stage {
		afterResult := false
		return afterEach(func(_ *chain.Predecessor, t *chain.Turn) *chain.Turn {
			if t.Role() != chain.User {
				afterResult = t.Role() == chain.Result
			} else if afterResult && t.Has(chain.File) {
				afterResult = false
				return t.Transcript().NewTurn(chain.Assistant, text, reason)
			}
			return nil
		})(next)
	}
}
