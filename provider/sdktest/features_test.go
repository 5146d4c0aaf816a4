package sdktest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/schemas"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/smithy-go"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"
)

// An api is a wire format, as declared by the provider's own SDK.
type api struct {
	name    string // the name of its file in testdata
	history string // the member that holds the conversation
	tagged  bool   // its blocks have a "type" member
	// features lists the parameters, roles and types, each as a path in a request:
	// "thinking", "messages.role=user", "messages.content[tool_result].content[image]".
	features func(*testing.T) []string
}

var apis = []api{
	{name: "anthropic", history: "messages", tagged: true, features: anthropicFeatures},
	{name: "chat", history: "messages", tagged: true, features: chatFeatures},
	{name: "responses", history: "input", tagged: true, features: responsesFeatures},
	{name: "gemini", history: "contents", features: geminiFeatures},
	{name: "interactions", history: "input", tagged: true, features: interactionsFeatures},
	{name: "converse", history: "messages", features: converseFeatures},
}

func anthropicFeatures(*testing.T) []string {
	return slices.Concat(taggedFeatures[anthropic.MessageNewParams](), taggedFeatures[anthropic.BetaMessageNewParams]())
}

func chatFeatures(*testing.T) []string { return taggedFeatures[openai.ChatCompletionNewParams]() }

func responsesFeatures(t *testing.T) []string {
	return slices.Concat(
		taggedFeatures[responses.ResponseNewParams](), taggedFeatures[openai.BetaResponseNewParams](),
		constants(t, "input[message].role=", responses.NewResponseService, `EasyInputMessageRole = "(\w+)"`),
	)
}

// holders names the members that contain turns or blocks, in the formats whose blocks have a "type".
var holders = []string{"messages", "input", "content", "source", "output", "outputs", "summary", "tool_calls", "caller"}

// taggedFeatures walks a request type of the Anthropic or OpenAI SDK. It goes breadth
// first and expands each block type once, so a block's members are listed under its shallowest path.
func taggedFeatures[Request any]() (features []string) {
	type node struct {
		path string
		typ  reflect.Type
	}
	queue, opened := []node{{"", reflect.TypeFor[Request]()}}, map[reflect.Type]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if opened[n.typ] {
			continue
		}
		opened[n.typ] = true
		fields := members(n.typ)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			field, path := fields[name], join(n.path, name)
			if n.path == "" {
				features = append(features, path)
			}
			if role := field.Tag.Get("default"); name == "role" && role != "" {
				features = append(features, path+"="+role)
			}
			if !slices.Contains(holders, name) {
				continue
			}
			eachVariant(field, map[reflect.Type]bool{}, func(typ reflect.Type, tag string) {
				if tag != "" {
					tag = "[" + tag + "]"
					features = append(features, path+tag)
				}
				queue = append(queue, node{path + tag, typ})
			})
		}
	}
	return features
}

// eachVariant visits the object types that a field can hold, through lists and unions.
func eachVariant(field reflect.StructField, entered map[reflect.Type]bool, visit func(typ reflect.Type, tag string)) {
	typ := field.Type
	for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
		typ = typ.Elem()
	}
	if typ.Kind() != reflect.Struct || entered[typ] {
		return
	}
	entered[typ] = true
	if len(members(typ)) > 0 {
		visit(typ, tagOf(typ, field.Name))
		return
	}
	for variant := range typ.Fields() {
		if strings.HasPrefix(variant.Name, "Of") {
			eachVariant(variant, entered, visit)
		}
	}
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// tagOf returns the value of a type's member "type". Where the SDK has no constant
// for it, the value is derived from the name of the union's field.
func tagOf(typ reflect.Type, variant string) string {
	field, ok := members(typ)["type"]
	if !ok {
		return ""
	}
	if variant == "OfInputMessage" {
		return "message"
	}
	return cmp.Or(field.Tag.Get("default"), strings.ToLower(wordStart.ReplaceAllString(strings.TrimPrefix(variant, "Of"), "_$0")))
}

// members returns a struct's fields by their names in JSON.
func members(typ reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range typ.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

// constants reads constants from the source file that defines function, since reflection cannot list them.
func constants(t *testing.T, prefix string, function any, pattern string) (features []string) {
	pc := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	if !filepath.IsAbs(file) {
		t.Skip("-trimpath hides the SDK's source")
	}
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(source, -1) {
		features = append(features, prefix+string(match[1]))
	}
	require.NotEmpty(t, features, "%s no longer has %s; find where it went", file, pattern)
	return features
}

func geminiFeatures(t *testing.T) []string {
	features := constants(t, "contents.role=", genai.NewContentFromText, `\tRole\w+ += "(\w+)"`)
	for name := range members(reflect.TypeFor[genai.Part]()) {
		features = append(features, "contents.parts."+name)
	}
	for name := range members(reflect.TypeFor[genai.FunctionResponsePart]()) {
		features = append(features, "contents.parts.functionResponse.parts."+name)
	}
	// The SDK's config struct mixes top-level members of the request with those of generationConfig.
	for name := range members(reflect.TypeFor[genai.GenerateContentConfig]()) {
		switch name {
		case "httpOptions", "automaticContinuation": // never sent
		case "cacheControl", "cachedContent", "continuationToken", "labels", "modelArmorConfig",
			"safetySettings", "serviceTier", "store", "systemInstruction", "toolConfig", "tools":
			features = append(features, name)
		case "generationOutputConfig":
			features = append(features, "outputConfig")
		case "modelSelectionConfig":
			features = append(features, "generationConfig.modelConfig")
		default:
			features = append(features, "generationConfig."+name)
		}
	}
	return features
}

func converseFeatures(*testing.T) (features []string) {
	for _, role := range types.ConversationRole("").Values() {
		features = append(features, "messages.role="+string(role))
	}
	for _, request := range []*smithy.Schema{schemas.ConverseRequest, schemas.ConverseStreamRequest} {
		for name := range request.Members() {
			if name != "modelId" { // it is in the URL
				features = append(features, name)
			}
		}
	}
	// Each Smithy shape is expanded only once, under the path that comes first alphabetically.
	opened := map[smithy.ShapeID]bool{}
	var walk func(path string, s *smithy.Schema)
	walk = func(path string, s *smithy.Schema) {
		if s.Type() == smithy.ShapeTypeList {
			s = s.ListMember()
		}
		if opened[s.TargetID()] {
			return
		}
		opened[s.TargetID()] = true
		for _, name := range slices.Sorted(maps.Keys(s.Members())) {
			if s.Type() == smithy.ShapeTypeUnion {
				features = append(features, join(path, name))
			}
			walk(join(path, name), s.Member(name))
		}
	}
	walk("messages", schemas.ConverseRequest_messages)
	walk("system", schemas.ConverseRequest_system)
	return features
}
