// Package provider chooses the rules for a target and runs them: around an HTTP
// client ([NewTransport], [Middleware]), on a request body ([Sanitize]), or on a
// stored session ([SanitizeSession], [Replay]).
//
// Rules of your own go in with [WithRulesFirst], and package chain says how to
// write them.
package provider
