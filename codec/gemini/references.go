package gemini

import (
	"regexp"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

// A function response points at its own media with {"$ref": displayName}, and is
// refused if it points at one that is not there.
var referencePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"\$ref"\s*:\s*("(?:[^"\\]|\\.)*")`)
})

func displayNames(r *wire.Request, response driver.Node) map[string]bool {
	var names map[string]bool
	for part := range r.Items(r.Get(response, "parts")) {
		if names == nil {
			names = make(map[string]bool)
		}
		names[r.Member(part, inlinePart+"|fileData|file_data.displayName|display_name").String()] = true
	}
	return names
}

// unlinkMedia disarms the references to those of the named media that are gone.
func unlinkMedia(r *wire.Request, response driver.Node, before map[string]bool) {
	if before == nil || !r.Member(response, "response").Exists() {
		return
	}
	after, reference := displayNames(r, response), referencePattern()
	r.Set(response, "response", reference.ReplaceAllFunc(r.Member(response, "response"), func(match []byte) []byte {
		name := chain.Value(reference.FindSubmatch(match)[1])
		if !before[name.String()] || after[name.String()] {
			return match
		}
		return append([]byte(`"omitted":`), name...)
	}))
}
