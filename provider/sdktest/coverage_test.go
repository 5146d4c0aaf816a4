package sdktest

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// A use is one occurrence of a feature (a parameter, role or block type) in a sample request.
type use struct {
	sample sample
	// alone is the request with each array on the way to the feature reduced to the element that contains it.
	alone any
}

// uses finds every feature of the API's samples.
func (a api) uses(t *testing.T) map[string][]use {
	found := map[string][]use{}
	for _, s := range readSamples(t, a.name) {
		var body any
		require.NoError(t, json.Unmarshal(s.Body, &body))
		a.walk("", body, func(v any) any { return v }, func(feature string, alone any) {
			found[feature] = append(found[feature], use{s, alone})
		})
	}
	return found
}

// walk visits the features in value, which is at path in a request. Given a replacement for value,
// wrap returns the whole request.
func (a api) walk(path string, value any, wrap func(any) any, visit func(feature string, alone any)) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			a.walk(path, element, func(v any) any { return wrap([]any{v}) }, visit)
		}
	case map[string]any:
		if tag, ok := value["type"].(string); ok && a.tagged {
			path += "[" + tag + "]"
			visit(path, wrap(value))
		}
		if role, ok := value["role"].(string); ok {
			visit(path+".role="+role, wrap(value))
		}
		for name, member := range value {
			visit(join(path, name), wrap(value))
			a.walk(join(path, name), member, func(v any) any {
				object := maps.Clone(value)
				object[name] = v
				return wrap(object)
			}, visit)
		}
	}
}

var recordedDetail = regexp.MustCompile(`\([^)]*\)|[*!]`)

// takenFor returns the roles and kinds that rules see in u.alone.
func (u use) takenFor(t *testing.T) string {
	body, err := json.Marshal(u.alone)
	require.NoError(t, err)
	var recorder chain.Recorder
	record := chain.Rule{Middleware: func(chain.Stage) chain.Stage { return &recorder }}
	_, _, err = provider.Sanitize(t.Context(), nil, body, u.sample.target(t),
		provider.WithPreset(func(provider.Target, chain.Chain) chain.Chain { return chain.New(record) }))
	require.NoError(t, err)
	return recordedDetail.ReplaceAllString(strings.Join(recorder.Turns, " | "), "")
}

const (
	noSample = `The SDK has %s, and no sample does.
Read its comment in the SDK and add a valid use to testdata/%s.json. Add one more for each thing that it
permits: a last assistant turn, a result without its call, a call that stays open, an image at full size.`

	notListed = `testdata/kinds.json has %q for %s, but rules see one of %q.
If the client must answer it, it should be a call and its answer a result. If it holds an inline image,
the image rule should reach that. Mend the codec if need be, then list it.`
)

func TestSamplesCoverTheSDKs(t *testing.T) {
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			uses := api.uses(t)
			for _, feature := range sortedSet(api.features(t)) {
				if uses[feature] == nil {
					t.Errorf(noSample, feature, api.name)
				}
			}
		})
	}
}

// testdata/kinds.json must say, for each role and block type in the SDKs, how rules see it. This makes
// somebody decide how to treat each new type that an upgrade of an SDK brings.
func TestEveryTypeIsClassified(t *testing.T) {
	kinds := readTestdata[map[string]map[string]string](t, "kinds")
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			uses, listed := api.uses(t), kinds[api.name]
			for _, feature := range sortedSet(api.features(t)) {
				var seen []string
				if strings.HasPrefix(feature, api.history+".") || strings.HasPrefix(feature, api.history+"[") {
					for _, u := range uses[feature] {
						seen = append(seen, u.takenFor(t))
					}
				}
				if kind, ok := listed[feature]; seen != nil && (!ok || !slices.Contains(seen, kind)) {
					t.Errorf(notListed, kind, feature, sortedSet(seen))
				}
				delete(listed, feature)
			}
			for feature := range listed {
				t.Errorf("The SDK no longer has %s. Remove it from testdata/kinds.json.", feature)
			}
		})
	}
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
