package catalog

// The names of the members in a batch. Anthropic's batch is one JSON document with a list of entries.
// OpenAI's is a file with one entry on each line.
const (
	BatchID     = "custom_id"
	BatchList   = "requests" // Anthropic: the list of entries
	BatchParams = "params"   // Anthropic: an entry's request
	BatchURL    = "url"      // OpenAI: the path that an entry's request is for
	BatchBody   = "body"     // OpenAI: an entry's request
)

// The API of the requests in an Anthropic batch, and the end of the path that such a batch is posted to.
const (
	BatchAPI    = messagesAPI
	BatchSuffix = "/messages/batches"
)
