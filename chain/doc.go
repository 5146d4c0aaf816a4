// Package chain is what rules are written against. A rule sees a conversation as
// turns and blocks, whatever its wire format, so one rule serves every API.
//
// # Writing a rule
//
// A [Rule] is a name and a [Middleware]. Most are one call:
//
//   - [EachText] rewrites what is said, wherever a format keeps it.
//   - [EachTurn] and [EachBlock] visit one [Turn] or [Block] at a time.
//   - [Once] sees the [Transcript]: its settings and its system prompt.
//
// A rule that needs neighbours implements [Stage]. It keeps the turns that it
// cannot pass on yet in a [Queue], and what it knows of the last one in a
// [Predecessor]. A [Recorder] shows what comes out, for tests.
//
// Run a rule before the preset, with provider.WithRulesFirst. It then sees the
// conversation as the caller wrote it, and the preset mends what it leaves.
//
// # Edits and reasons
//
// Every method that edits takes a reason of the form "problem; fix", and puts it
// in the [Report] under the name of the running rule. A reason must not quote
// the transcript. An edit that changes nothing is not reported. Writing a [Value]
// that is not JSON fails the run: make strings with [Quote].
//
// # Ownership
//
// Turns are pooled views of the input. A stage owns a turn from the call to
// ServeTurn until it passes the turn on, drops it, or merges it into another.
// After that it must not touch the turn, its blocks, or any [Value] or [Object]
// taken from them. [Value.String] makes a copy that lasts.
//
// The deprecated names are for codecs, which find them in package driver.
package chain
