// Package providertest provides strict fake LLM providers for tests: [Check] says
// whether a provider would accept a request, and a [Server] answers on loopback.
//
// The fakes cover Anthropic Messages (direct, on Vertex and on Bedrock), Chat
// Completions, Responses, Gemini and Bedrock Converse. They judge the history of a
// request, by what providers document and users report; they check no credentials,
// tool schemas or token limits. They share no code with the rest of turnwash, so
// that they are an independent check on it.
package providertest
