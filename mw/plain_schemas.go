package mw

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// TopOfSchema is the property that stands for the top level of a schema; see [PlainSchemas].
const TopOfSchema = "."

// PlainSchemas gives one keyword of JSON Schema the nearest form that strict servers accept, in the schemas
// of a request's tools. A constraint that has no such form goes into the description, where the model still
// reads it. If property is not empty, only the schemas of properties with that name change.
func PlainSchemas(schemas func(*chain.Transcript) []chain.Object, keyword, property string) chain.Middleware {
	return chain.Once(func(tr *chain.Transcript) {
		for _, root := range schemas(tr) {
			e := schemaEdit{keyword: keyword, property: property, root: root, defined: definitions(root)}
			e.walk(root, TopOfSchema, 0)
		}
	})
}

type schemaEdit struct {
	keyword, property string
	root              chain.Object
	defined           map[string]chain.Object
	inlined           int // bytes, which definitions that refer to each other would multiply
}

// definitions returns those of a schema by their references. A path could not express a name such as "pkg.Type".
func definitions(root chain.Object) map[string]chain.Object {
	defined := make(map[string]chain.Object)
	for _, holder := range [...]string{"$defs", "definitions"} {
		for name, schema := range root.At(holder).Members() {
			defined["#/"+holder+"/"+name] = schema
		}
	}
	return defined
}

const (
	refusedSchema = "the target refuses this part of a tool's schema; use the nearest plain form"
	branches      = "anyOf|oneOf|allOf|any_of"
)

// walk edits a schema and all within it. name is that of the property which the schema describes.
func (e *schemaEdit) walk(s chain.Object, name string, depth int) {
	const maxDepth = 16
	if depth > maxDepth || !s.Member("").IsObject() {
		return
	}
	if e.property == "" || e.property == name {
		e.simplify(s, depth > maxDepth/2)
	}
	for _, holder := range [...]string{"properties", "$defs|definitions"} {
		for inner, schema := range s.At(holder).Members() {
			e.walk(schema, inner, depth+1)
		}
	}
	for _, keyword := range strings.Split("items|additionalProperties|"+branches, "|") {
		e.walk(s.At(keyword), name, depth+1)
		for schema := range s.Elements(keyword) {
			e.walk(schema, name, depth+1)
		}
	}
	if depth == 0 && e.keyword == "$ref" && e.property == "" {
		s.DeleteMember("$defs|definitions", refusedSchema)
	}
}

func (e *schemaEdit) simplify(s chain.Object, isDeep bool) {
	v, kind := slices.Clone(s.Member(e.keyword)), strings.ToLower(s.Member("type").String())
	switch e.keyword {
	case "type":
		simplifyType(s)
	case "items":
		if kind == "array" && (!v.IsObject() || v.Empty()) {
			toDescription(s, "items")
			s.SetMember("items", chain.Value(`{"type":"string"}`), refusedSchema)
		}
	case "properties": // one server wants the member, and another refuses it empty
		if kind == "object" && v == nil {
			s.SetMember("properties", chain.Value("{}"), refusedSchema)
		} else if kind == "object" && v.Empty() {
			s.SetMember("properties", chain.Value(`{"unused":{"type":"string","description":"Leave this out."}}`), refusedSchema)
		}
	case "required":
		for name := range s.Elements("required") {
			if !s.At("properties").Has(name.Member("").String()) {
				name.DeleteMember("", refusedSchema)
			}
		}
		if !v.IsArray() {
			toDescription(s, "required")
		}
	case "enum": // a list of words is accepted everywhere
		if kind != "string" || bytes.Contains(v, []byte(`""`)) || bytes.Contains(v, []byte("null")) {
			toDescription(s, "enum")
		}
	case "const":
		if toDescription(s, "const"); v.IsString() {
			adopt(s, "enum", slices.Concat([]byte("["), v, []byte("]")))
			adopt(s, "type", chain.Quote("string"))
		}
	case "$ref":
		if v != nil && !isDeep {
			e.inline(s, v.String())
		}
		toDescription(s, "$ref")
	case "anyOf", "oneOf", "allOf":
		required := slices.Clone(s.Member("required"))
		for branch := range s.Elements(e.keyword) {
			if !branch.Member("type").Is("null") {
				merge(s, branch)
			}
		}
		s.SetMember("required", required, refusedSchema) // what one branch requires, another may not
		toDescription(s, e.keyword)
	case "$schema", "$id", "$comment", "title", "additionalProperties": // these tell the model nothing
		s.DeleteMember(e.keyword, refusedSchema)
	default:
		toDescription(s, e.keyword)
	}
}

// inline replaces the reference of s with what it refers to, if that exists and there is room for it.
func (e *schemaEdit) inline(s chain.Object, reference string) {
	const maxInlined = 1 << 20
	definition, ok := e.defined[reference]
	if !ok {
		definition = e.root.At(strings.ReplaceAll(strings.TrimPrefix(reference, "#/"), "/", "."))
	}
	size := len(definition.Member(""))
	if e.inlined += size; size > 0 && e.inlined < maxInlined {
		s.DeleteMember("$ref", refusedSchema)
		merge(s, definition)
	}
}

// simplifyType gives a schema exactly one type.
func simplifyType(s chain.Object) {
	for kind := range s.Elements("type") {
		if first := slices.Clone(kind.Member("")); !first.Is("null") {
			toDescription(s, "type")
			s.SetMember("type", first, refusedSchema)
			return
		}
	}
	switch {
	case s.Member(branches+"|$ref") != nil:
	case s.Member("properties") != nil:
		adopt(s, "type", chain.Quote("object"))
	case s.Member("items") != nil:
		adopt(s, "type", chain.Quote("array"))
	default:
		adopt(s, "type", chain.Quote("string"))
	}
}

// merge gives s the properties of another schema, and its keywords unless the two have different types.
func merge(s, other chain.Object) {
	if own := s.Member("type"); own != nil && other.Member("type") != nil && !bytes.Equal(own, other.Member("type")) {
		return
	}
	isFirst := s.Member("type") == nil
	for keyword, value := range other.Members() {
		if keyword == "properties" {
			adoptProperties(s, value)
		} else if isFirst && isPathStep(keyword) {
			adopt(s, keyword, value.Member(""))
		}
	}
}

func adoptProperties(s, properties chain.Object) {
	var spliced []string
	for name, schema := range properties.Members() {
		if isPathStep(name) {
			adopt(s, "properties."+name, schema.Member(""))
		} else if !s.At("properties").Has(name) {
			spliced = append(spliced, string(chain.Quote(name))+":"+string(schema.Member("")))
		}
	}
	if spliced == nil {
		return
	}
	if own := s.Member("properties"); own.IsObject() && !own.Empty() {
		spliced = slices.Insert(spliced, 0, string(own[1:len(own)-1]))
	}
	s.SetMember("properties", chain.Value("{"+strings.Join(spliced, ",")+"}"), refusedSchema)
}

func adopt(s chain.Object, path string, v chain.Value) {
	if s.Member(path) == nil {
		s.SetMember(path, slices.Clone(v), refusedSchema)
	}
}

// toDescription moves a keyword into the description.
func toDescription(s chain.Object, keyword string) {
	if v := s.Member(keyword); v != nil {
		text := strings.TrimSpace(s.Member("description").String() + " (" + keyword + ": " + string(v) + ")")
		s.DeleteMember(keyword, refusedSchema)
		s.SetMember("description", chain.Quote(text), refusedSchema)
	}
}
