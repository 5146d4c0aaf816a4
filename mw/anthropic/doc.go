// Package anthropic holds the rules that only requests to the Anthropic Messages
// API need.
package anthropic
