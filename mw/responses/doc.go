// Package responses holds the rules that only the OpenAI Responses API needs.
//
// The server links each reasoning item to the items that it led to, by their
// ids, and refuses either without the other. So whatever removes reasoning here
// also removes those ids.
package responses
