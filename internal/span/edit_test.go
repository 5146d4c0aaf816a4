package span_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

func parse(input string, guide span.Guide) (*span.Doc, driver.Node, *codec.SyntaxError) {
	doc := new(span.Doc)
	doc.Reset([]byte(input))
	root, err := doc.Parse(0, len(input), guide)
	return doc, root, err
}

var guides = map[string]span.Guide{
	"lazy":   {},
	"eager":  {Descend: func([]byte, int) bool { return true }},
	"strict": {Strict: true},
}

func TestSetKeepsUntouchedBytes(t *testing.T) {
	const input = "{\n \"a\" : 1.0e0 ,\n \"\\u0062\": {\"c\":\"\\u00e9\\/\", \"d\":[ ]},\n \"e\": null\n}"
	for _, c := range []struct{ path, value, old, replacement string }{
		{"a", "2", "1.0e0", "2"},
		{"b.d", "[1]", "[ ]", "[1]"},
		{"b.x", "1", "[ ]", `[ ],"x":1`},
		{"e.x", "1", "null", `{"x":1}`},
		{"x|a", "2", "1.0e0", "2"},
		{`q"`, "1", "null", `null,"q\"":1`},
		{"a", "", "\n \"a\" : 1.0e0 ,", ""},
		{"e", "", ",\n \"e\": null", ""},
		{"a", "1.0e0", "", ""},
		{"a.x", "1", "", ""},
		{"x.y", "", "", ""},
	} {
		for name, guide := range guides {
			t.Run(c.path+"="+c.value+"/"+name, func(t *testing.T) {
				doc, root, err := parse(input, guide)
				require.Nil(t, err)
				var value chain.Value
				if c.value != "" {
					value = chain.Value(c.value)
				}
				assert.Equal(t, c.old != "", doc.Set(root, c.path, value))
				assert.Equal(t, strings.Replace(input, c.old, c.replacement, 1), string(doc.Value(root))) //nolint:testifylint // bytes matter
				assert.Equal(t, input, string(doc.Input()))                                               //nolint:testifylint // bytes matter
			})
		}
	}
}

func TestTheLastOfRepeatedMembersCounts(t *testing.T) {
	var many strings.Builder
	for i := range 40 {
		fmt.Fprintf(&many, `"m%d":0,`, i)
	}
	for _, object := range []string{`{"a":1,"a":2}`, `{"a":1,"\u0061":2}`, `{"a":1,` + many.String() + `"a":2}`, `{` + many.String() + `"a":1,"a":2}`} {
		doc, root, err := parse(object, span.Guide{})
		require.Nil(t, err)
		assert.Equal(t, "2", doc.Member(root, "a").String(), object)
		assert.Equal(t, object, string(doc.Value(root)))
		doc.Set(root, "a", chain.Value("3"))
		assert.Equal(t, "3", doc.Member(root, "a").String(), object)
		doc.Set(root, "a", nil)
		assert.NotContains(t, string(doc.Value(root)), `"a"`)
		assert.Nil(t, doc.Member(root, "a"))
	}
}

func TestSetElementsKeepsSpacing(t *testing.T) {
	doc, root, err := parse("{\"l\":[\n 1,\n 2,\n 3\n]}", span.Guide{})
	require.Nil(t, err)
	items := slices.Collect(doc.Items(doc.Get(root, "l")))
	doc.SetElements(root, "l", []driver.Node{items[2], items[0], doc.Literal("4")})
	assert.Equal(t, "{\"l\":[\n 3,\n 1,4\n]}", string(doc.Value(root))) //nolint:testifylint // bytes matter
}

func TestAReplacedStringSurvivesOtherEdits(t *testing.T) {
	doc, root, err := parse(`{"a":[{"s": "1"}, {"s":"2"}],"b":[{"s":"3"}],"c":"4"}`, span.Guide{})
	require.Nil(t, err)
	a, b := slices.Collect(doc.Items(doc.Get(root, "a"))), slices.Collect(doc.Items(doc.Get(root, "b")))
	for _, n := range slices.Concat(a, b) {
		doc.Set(n, "s", chain.Quote("x"+doc.Member(n, "s").String()))
	}
	assert.False(t, doc.Original(doc.Get(a[0], "s")))
	assert.Equal(t, `{"a":[{"s": "x1"}, {"s":"x2"}],"b":[{"s":"x3"}],"c":"4"}`, string(doc.Value(root))) //nolint:testifylint // bytes matter

	doc.Set(a[1], "s", chain.Quote("twice"))
	doc.SetElements(root, "b", []driver.Node{b[0], a[0]})
	doc.SetElements(root, "a", a[1:])
	assert.JSONEq(t, `{"a":[{"s":"twice"}],"b":[{"s":"x3"},{"s":"x1"}],"c":"4"}`, string(doc.Value(root)))
}

func TestOverwriteSparesTheCallersBuffer(t *testing.T) {
	input := []byte(`"abc"`)
	var doc span.Doc
	doc.Reset(input)
	doc.Overwrite(2, []byte("X"))
	assert.Equal(t, `"aXc"`, string(doc.Input()))
	assert.Equal(t, `"abc"`, string(input))
}

func TestGetTellsApartNamesOfEveryLength(t *testing.T) {
	for length := 1; length <= 20; length++ {
		name := strings.Repeat("a", length)
		for at := range length {
			other := name[:at] + "q" + name[at+1:] // "a" and "q" hash alike
			doc, root, err := parse(fmt.Sprintf(`{%q:1,%q:2,"":3}`, other, name), span.Guide{})
			require.Nil(t, err)
			for member, want := range map[string]string{other: "1", name: "2", "": "3", name + "a": ""} {
				assert.Equal(t, want, string(doc.Value(doc.Get(root, member))), member)
			}
		}
	}
}

func TestEncloseCopiesNoElement(t *testing.T) {
	doc, _, err := parse("{}", span.Guide{})
	require.Nil(t, err)
	edited, long := doc.Literal(`{"b":"c"}`), doc.New(chain.Quote(strings.Repeat("x", 1000)))
	doc.Set(edited, "d", chain.Value("1"))
	object := doc.Enclose(`{"role":"user"}`, "parts", []driver.Node{edited, long})
	assert.JSONEq(t, `{"role":"user","parts":[{"b":"c","d":1},`+string(doc.Value(long))+`]}`, string(doc.Value(object)))
	assert.Less(t, doc.Added(), 1100)
	assert.JSONEq(t, `{"a":1,"b":[]}`, string(doc.Value(doc.Enclose(`{"a":1}`, "b", nil))))
}

func TestPackedIsExactlyOneValidObject(t *testing.T) {
	doc, _, err := parse("{}", span.Guide{})
	require.Nil(t, err)
	long := `{"a":"` + strings.Repeat(`line\n`, 40) + `"}`
	for text, want := range map[string]string{
		long: long, "{}": "{}", "\n{\n\t\"a\": [1]}\n": "{\n\t\"a\": [1]}",
		"": "", "[1]": "", `{"a":1`: "", `{"a":1},"b":{}`: "", `{"a":"\x"}`: "", "{\"a\":\"\n\"}": "", long[:len(long)-1]: "",
	} {
		assert.Equal(t, want, string(doc.Packed(chain.Quote(text))), text)
	}
}
