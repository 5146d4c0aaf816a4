// Package provider chooses the rules for a target and runs them: around an HTTP
// client ([NewTransport], [Middleware]), on a request body ([Sanitize]), or on a
// stored session ([SanitizeSession], [Replay]).
//
// Everything that turnwash knows about providers is here: who is behind a URL
// (detect.go), what follows from that (traits.go), and the one table of which
// rules each gets (table.go).
package provider
