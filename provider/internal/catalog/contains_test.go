package catalog

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzContainsHistory checks that a message is found whatever JSON comes before it.
func FuzzContainsHistory(f *testing.F) {
	for _, seed := range []string{`{"a":[{},[],{"b":null}],"role":"x"}`, `1e999`, `"content"`, `]}`, `{"a"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		ContainsHistory("", []byte(before))
		if json.Valid([]byte(before)) {
			require.True(t, ContainsHistory("", []byte(`{"a":`+before+`,"b":[{"x":`+before+`,"role":"user","content":"cut o`)))
		}
	})
}
