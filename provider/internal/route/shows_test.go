package route

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzShowsHistory checks that no JSON before a message hides it.
func FuzzShowsHistory(f *testing.F) {
	for _, seed := range []string{`{"a":[{},[],{"b":null}],"role":"x"}`, `1e999`, `"content"`, `]}`, `{"a"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		ShowsHistory([]byte(before))
		if json.Valid([]byte(before)) {
			require.True(t, ShowsHistory([]byte(`{"a":`+before+`,"b":[{"x":`+before+`,"role":"user","content":"cut o`)))
		}
	})
}
