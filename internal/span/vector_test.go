package span

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestANodeIsOneVector(t *testing.T) { require.EqualValues(t, 32, unsafe.Sizeof(node{})) }

func newScanner(input []byte, end int) *scanner {
	return &scanner{src: input[:end], nodes: []node{{}, {kind: input[0]}}, guide: Guide{Descend: func([]byte, int) bool { return true }}}
}

// requireScannersAgree checks that the vector scanner builds the same nodes as the portable
// scanner, and reports whether it accepted the document. The bytes of after follow the document in
// memory, and must not affect the result.
func requireScannersAgree(t *testing.T, document, after string) bool {
	t.Helper()
	input := slices.Clip([]byte(document + after))
	require.False(t, validStrings(input, 0, len(document)) && bytes.ContainsFunc(input[:len(document)], func(r rune) bool { return r < ' ' }))
	if document == "" || !isContainer(document[0]) {
		return false
	}
	vector, portable := newScanner(input, len(document)), newScanner(input, len(document))
	stop := vector.vector(input, 0)
	if stop < 0 {
		require.Equal(t, portable.nodes, vector.nodes, "nothing is left behind")
		return false
	}
	if isValid := json.Valid([]byte(document)); isValid || validStrings(input, 0, stop) {
		require.True(t, isValid)
	} else {
		require.Less(t, Prefix(input), stop)
		return true // the portable scanner looks inside strings, and would refuse this one
	}
	require.Equal(t, stop, portable.container(1, 0, 1))
	if strings.Count(document, "[")+strings.Count(document, "{") >= maxDescent {
		return true
	}
	portable.nodes[1].end = uint32(stop)
	require.Equal(t, portable.nodes, vector.nodes)
	return true
}

var usual = []string{
	`{}`, `[]`, `[[],{}]`, `{"":""}`, "{\n\t\"a\": [ 1 , 2 ] ,\r\n \"b\": { } }\n", `{"a":1,"a":2,"b":{"a":3},"c":4}`,
	`[true,false,null,0,-0,10,-1.50,0.5e-3,1E+9,2e7]`, `["\\","\"","\\\"","\\\\","\u00e9\n"]`,
	`{"a name that is longer than one vector is":"and a text that is longer than two vectors, with an \"end\" that \\\"looks\\\" false\\"}`,
}

func TestVectorScannerMatchesPortableScanner(t *testing.T) {
	for _, document := range usual {
		for _, after := range []string{"", strings.Repeat(`"\`, 50)} {
			require.Equal(t, hasVectors, requireScannersAgree(t, document, after), document)
			for i := range document {
				requireScannersAgree(t, document[:i]+document[i+1:], after)
				requireScannersAgree(t, document[:i]+"]", after)
				requireScannersAgree(t, document[:i]+"}", after)
			}
		}
	}
	for length := range 140 {
		for _, tail := range []string{``, `\"`, `\\`, `\\\"x`} {
			text := strings.Repeat("x", length) + tail
			require.Equal(t, hasVectors, requireScannersAgree(t, `["`+text+`","`+text+`"]`, ""))
		}
	}
}

func TestVectorScannerDeclinesUnusualJSON(t *testing.T) {
	for _, document := range []string{
		`{"\u0061":1}`, `{"a" :1}`, strings.Repeat("[", 65) + strings.Repeat(" ", 2000) + strings.Repeat("]", 65), "[" + strings.Repeat("1,", 500) + "1]",
	} {
		require.False(t, requireScannersAgree(t, document, ""), document)
		var d Doc
		d.Reset([]byte(document))
		_, err := d.Parse(0, len(document), Guide{Strict: true})
		require.Nil(t, err)
	}
}

func FuzzVectorScanner(f *testing.F) {
	for _, document := range usual {
		f.Add(document, "")
		f.Add(document, strings.Repeat(`"]`, 40))
	}
	f.Fuzz(func(t *testing.T, document, after string) { requireScannersAgree(t, document, after) })
}
