// Package providertest provides strict fake LLM providers for tests: [Check] says
// whether a provider would accept a request, and a [Server] answers on loopback.
// A server can play an agent's model with [Server.Script], and refuse what is too
// large with [Server.SetLimits].
//
// The fakes cover Anthropic Messages (direct, on Vertex and on Bedrock), Chat
// Completions, Responses, Gemini (generateContent and Interactions), Bedrock Converse
// and Ollama's native chat. They judge the history of a request, by what providers
// document and users report; they check no credentials or tool schemas. They share no
// code with the rest of turnwash, so that they are an independent check on it.
package providertest
