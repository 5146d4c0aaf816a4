// Package chain is the API for writing rules. A rule sees a conversation as turns
// and blocks, whatever its wire format, so one rule serves every provider.
//
// This rule shortens long tool results in every request that a client sends:
//
//	shorten := chain.Rule{
//		Name: "shorten-results",
//		Middleware: chain.EachTurn(chain.Result, func(t *chain.Turn) {
//			if text := []rune(t.Text()); len(text) > 2000 {
//				t.SetText(string(text[:2000]), "the result is long; cut it")
//			}
//		}),
//	}
//	client := &http.Client{
//		Transport: provider.NewTransport(nil, provider.WithRulesFirst(shorten)),
//	}
//
// With provider.WithRulesFirst the rule sees the conversation as the client wrote
// it, and the built-in rules then repair anything that the rule breaks.
//
// # Writing a rule
//
// A [Rule] is a name and a [Middleware]. One of these makes the middleware for most rules:
//
//   - [EachText] rewrites all text, wherever the format keeps it. Use it to redact.
//   - [EachTurn] visits each [Turn]: a message, or the result of one tool call.
//   - [EachBlock] visits each [Block] of a turn: a text, an image, a tool call and so on.
//   - [Once] visits the [Transcript], which has the settings and the system prompt.
//
// A rule that must compare neighbouring turns implements [Stage]. It can hold turns
// back in a [Queue], and remember the turn that it last passed on in a [Predecessor].
//
// A function that cannot do its job calls Fail on the turn, block or transcript.
//
// To test a rule, stream a request into a [Recorder], as the example of [EachBlock] does.
//
// # Edits and reasons
//
// Every method that edits takes a reason of the form "problem; fix", and puts it
// in the [Report] under the name of the running rule. A reason must not quote
// the transcript. An edit that changes nothing is not reported. Writing a [Value]
// that is not JSON fails the run, so make strings with [Quote].
//
// # Ownership
//
// Turns are pooled views of the input. A stage owns a turn from the call to
// ServeTurn until it passes the turn on, drops it, or merges it into another.
// After that it must not touch the turn, its blocks, or any [Value] or [Object]
// taken from them. [Value.String] makes a copy that lasts.
package chain
