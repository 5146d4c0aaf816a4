// Package chain holds what rules are written against: the [Stage] and
// [Middleware] types, the format-neutral [Turn] and [Block], and the [Report].
// It knows no provider and no wire format.
//
// A rule that looks at one turn at a time is a call to [EachTurn] or
// [EachBlock]. A rule that needs neighbours implements [Stage], and keeps the
// turns it cannot pass on yet in a [Queue].
//
// # Ownership
//
// Turns are pooled views of the input. A stage owns a turn from the call to
// ServeTurn until it passes the turn on, drops it, or merges it into another.
// After that it must not touch the turn, its blocks, or any [Value] or [Object]
// taken from them. [Value.String] makes a copy that lasts.
//
// # Reasons
//
// Every method that edits takes a reason of the form "problem; fix", and puts
// it in the report under the name of the running rule. A reason must not quote
// the transcript.
//
// # For codecs
//
// [Open], [Source], [Codec], [Document], [Origin], [Layout] and [Facts] are how
// a codec presents its format. Rules have no use for them.
package chain
