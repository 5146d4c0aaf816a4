package catalog

// The members of a batch. Anthropic's is one document with a list of entries, and OpenAI's a
// file with an entry on each line.
const (
	BatchID     = "custom_id"
	BatchList   = "requests" // the entries of a document
	BatchParams = "params"   // the request of such an entry
	BatchURL    = "url"      // where a line's request goes
	BatchBody   = "body"     // the request of a line
)

// The API of a document's requests, and the end of the path that takes the document.
const (
	BatchAPI    = messagesAPI
	BatchSuffix = "/messages/batches"
)
