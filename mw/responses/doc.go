// Package responses holds the rules that only the OpenAI Responses API needs.
//
// The server uses item ids to link a reasoning item to the items that followed from it,
// and refuses a request that has only one side of a link. Every rule here that drops
// reasoning therefore also deletes the ids of the linked items.
package responses
