package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

// A file holds the settings in the YAML file that --config names. Keys are checked when the
// file is read, and values later, when they are applied to flags.
type file struct {
	path     string
	top      []setting
	routes   []route
	warnings []string
}

// read does nothing if the path is empty.
func (f *file) read() error {
	if f.path == "" {
		return nil
	}
	if strings.Contains(f.path, "://") { // ReadFile's error would quote the URL, which may hold an API key
		return errors.New("--config must be a file, and not a URL")
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); err == nil; {
		var document yaml.Node
		switch err = decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			cause := strings.TrimPrefix(err.Error(), "yaml: ")
			return origin(f.path).errorf("%s (the file must be plain YAML, indented with spaces)", cause)
		case document.Content[0].ShortTag() == "!!null":
		case len(f.top)+len(f.routes) > 0:
			return f.at(&document).errorf("a second document starts here, and the file must have only one")
		default:
			err = f.readTop(document.Content[0])
		}
	}
	return err
}

func (f *file) at(node *yaml.Node) origin {
	return origin(fmt.Sprintf("%s: line %d", f.path, node.Line))
}

func (f *file) readTop(root *yaml.Node) error {
	top, list, err := f.mapping(root, "the file", "routes", flagsOf(RegisterProxy))
	if f.top = top; err != nil || list == nil {
		return err
	}
	if list.Kind != yaml.SequenceNode {
		return f.at(list).errorf("routes must be a list, with a dash before each route")
	}
	for _, item := range list.Content {
		own, prefix, err := f.mapping(item, "a route", "prefix", flagsOf(new(routeFlags).register))
		switch {
		case err != nil:
			return err
		case prefix == nil:
			return f.at(item).errorf("the route has no prefix; give a path such as /openai, or / for all other paths")
		case prefix.Value != "/" && !isPrefix(prefix.Value):
			return f.at(prefix).errorf("prefix must be a path such as /openai, or / for all other paths")
		}
		f.routes = append(f.routes, newRoute(prefix.Value, f.at(item), own...))
	}
	return nil
}

// mapping reads the top level or a route. Each key is the name of a flag, except for one that is
// special. The value of that one is returned as it is, or nil.
func (f *file) mapping(node *yaml.Node, what, special string, flags *pflag.FlagSet) ([]setting, *yaml.Node, error) {
	if resolved(node).Kind != yaml.MappingNode {
		return nil, nil, f.at(node).errorf("%s must consist of lines of the form key: value", what)
	}
	var keys []string
	flags.VisitAll(func(flag *pflag.Flag) { keys = append(keys, flag.Name) })
	keys = slices.DeleteFunc(append(keys, special), func(name string) bool { return name == "config" })
	var settings []setting
	values := make(map[string]*yaml.Node)
	for entry := range slices.Chunk(resolved(node).Content, 2) {
		var err error
		s := setting{name: resolved(entry[0]).Value, origin: f.at(entry[0])}
		switch {
		case !slices.Contains(keys, s.name):
			err = wrongKey(s.name, keys)
		case values[s.name] != nil:
			err = fmt.Errorf("%s is given twice, first on line %d", s.name, values[s.name].Line)
		case s.name != special:
			s.values, err = readValues(flags.Lookup(s.name), resolved(entry[1]))
			settings = append(settings, s)
		}
		if strings.Contains(strings.Join(s.values, ""), "${") {
			f.warnings = append(f.warnings, string(s.origin)+": ${NAME} is not expanded, and is used as it stands")
		}
		if values[s.name] = resolved(entry[1]); err != nil {
			return nil, nil, s.origin.locate(err)
		}
	}
	return settings, values[special], nil
}

func wrongKey(key string, known []string) error {
	switch {
	case key == "<<":
		return errors.New("<< is not supported; put the settings that routes share at the top")
	case key == "prefix":
		return errors.New("prefix belongs in an item of routes")
	case key != "config" && flagsOf(RegisterProxy).Lookup(key) != nil:
		return fmt.Errorf("%s is about the whole proxy, and cannot be set for a route", key)
	}
	return unknownName("key", key, known)
}

// readValues keeps each value as it was typed, so that a model called 3.10 does not become 3.1.
func readValues(flag *pflag.Flag, node *yaml.Node) (values []string, err error) {
	items := []*yaml.Node{node}
	if takesList(flag) && node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		var truth bool
		switch item = resolved(item); {
		case item.Kind != yaml.ScalarNode:
			return nil, wrongType(flag)
		case item.ShortTag() == "!!null":
			return nil, fmt.Errorf("%s has no value", flag.Name)
		case !slices.Contains([]string{"!!str", "!!bool", "!!int", "!!float", "!!timestamp"}, item.ShortTag()):
			return nil, fmt.Errorf("%s has a YAML tag, which is not supported", flag.Name)
		case flag.Value.Type() == "bool" && item.Decode(&truth) == nil: // YAML also has yes, no, on and off
			values = append(values, strconv.FormatBool(truth))
		default:
			values = append(values, valuesIn(flag, item.Value)...)
		}
	}
	return values, nil
}

// resolved returns the node that an alias stands for, and any other node as it is.
func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }
