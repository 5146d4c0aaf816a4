// Package chat holds the rules that only Chat Completions requests need.
package chat
