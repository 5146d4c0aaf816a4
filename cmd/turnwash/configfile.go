package main

import (
	"bytes"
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

// These are the only keys that are not the names of flags.
const routesKey, prefixKey = "routes", "prefix"

// A configFile holds the settings in the YAML file that --config names. Keys are checked when the
// file is read, and values later, when they are applied to flags.
type configFile struct {
	path   string
	top    []setting
	routes []routeSettings
}

// readConfig returns a file with no settings if the path is empty.
func readConfig(path string) (*configFile, error) {
	c := &configFile{path: path}
	if path == "" {
		return c, nil
	}
	if strings.Contains(path, "://") { // ReadFile's error would quote the URL, which may hold an API key
		return nil, errors.New("--config must be a file, and not a URL")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	root, err := c.onlyDocument(data)
	if err != nil || root == nil {
		return c, err
	}
	return c, c.readTop(root)
}

func (c *configFile) at(node *yaml.Node) origin {
	return origin(fmt.Sprintf("%s: line %d", c.path, node.Line))
}

// onlyDocument returns the one document that is not empty, or nil if there is none.
func (c *configFile) onlyDocument(data []byte) (root *yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			cause := strings.TrimPrefix(err.Error(), "yaml: ")
			return nil, origin(c.path).errorf("%s (the file must be plain YAML, indented with spaces)", cause)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, c.at(&document).errorf("a second document starts here, and the file must have only one")
		default:
			root = document.Content[0]
		}
	}
}

func (c *configFile) readTop(root *yaml.Node) error {
	flags := flagsOf(new(proxyFlags).register)
	keys := slices.DeleteFunc(flagNames(flags), func(name string) bool { return name == "config" })
	return c.eachKey(root, "the file", func(key, node *yaml.Node) error {
		switch {
		case key.Value == routesKey:
			return c.readRoutes(node)
		case key.Value == prefixKey:
			return c.at(key).errorf("%s belongs in an item of %s", prefixKey, routesKey)
		case !slices.Contains(keys, key.Value):
			return c.at(key).locate(unknownName("key", key.Value, append(keys, routesKey)))
		}
		s, err := c.readSetting(flags.Lookup(key.Value), node)
		c.top = append(c.top, s)
		return err
	})
}

func (c *configFile) readRoutes(list *yaml.Node) error {
	if resolved(list).Kind != yaml.SequenceNode {
		return c.at(list).errorf("%s must be a list, with a dash before each route", routesKey)
	}
	for _, item := range resolved(list).Content {
		route, err := c.readRoute(item)
		if err != nil {
			return err
		}
		if indexOfPrefix(c.routes, route.prefix) >= 0 {
			return route.origin.errorf("the prefix %s is given twice", route.name())
		}
		c.routes = append(c.routes, route)
	}
	return nil
}

func (c *configFile) readRoute(item *yaml.Node) (routeSettings, error) {
	flags, topFlags := flagsOf(new(routeFlags).register), flagsOf(new(proxyFlags).register)
	route, hasPrefix := routeSettings{origin: c.at(item)}, false
	err := c.eachKey(item, "a route", func(key, node *yaml.Node) error {
		switch flag := flags.Lookup(key.Value); {
		case flag != nil:
			s, err := c.readSetting(flag, node)
			route.own = append(route.own, s)
			return err
		case key.Value == prefixKey:
			text := resolved(node).Value
			route.prefix, hasPrefix = strings.TrimSuffix(text, "/"), true
			if text != "/" && !isRoutePrefix(route.prefix) {
				return c.at(node).errorf("%s must be a path such as /openai, or / for all other paths", prefixKey)
			}
			return nil
		case topFlags.Lookup(key.Value) != nil:
			return c.at(key).errorf("%s is about the whole proxy, and cannot be set for a route", key.Value)
		default:
			return c.at(key).locate(unknownName("key", key.Value, append(flagNames(flags), prefixKey)))
		}
	})
	if err == nil && !hasPrefix {
		err = route.origin.errorf("the route has no prefix; give a path such as /openai, or / for all other paths")
	}
	return route, err
}

// eachKey visits the entries of a mapping, and refuses a repeated key. The visitor must refuse
// unknown keys, because the error for a repeated key quotes it, and unknown text could be a secret.
func (c *configFile) eachKey(mapping *yaml.Node, what string, visit func(key, node *yaml.Node) error) error {
	if resolved(mapping).Kind != yaml.MappingNode {
		return c.at(mapping).errorf("%s must consist of lines of the form key: value", what)
	}
	lines := make(map[string]int)
	for entry := range slices.Chunk(resolved(mapping).Content, 2) {
		key, node := resolved(entry[0]), entry[1]
		if key.ShortTag() == "!!merge" {
			return c.at(key).errorf("<< is not supported; put the settings that routes share at the top")
		}
		if first, ok := lines[key.Value]; ok {
			return c.at(key).errorf("%s is given twice, first on line %d", key.Value, first)
		}
		lines[key.Value] = key.Line
		if err := visit(key, node); err != nil {
			return err
		}
	}
	return nil
}

// readSetting keeps each value as it was typed, so that a model called 3.10 does not become 3.1.
func (c *configFile) readSetting(flag *pflag.Flag, node *yaml.Node) (setting, error) {
	s, items := setting{name: flag.Name, origin: c.at(node)}, []*yaml.Node{node}
	if takesList(flag) && resolved(node).Kind == yaml.SequenceNode {
		items = resolved(node).Content
	}
	for _, item := range items {
		at, scalar := c.at(item), resolved(item)
		var truth bool
		switch {
		case scalar.Kind != yaml.ScalarNode:
			return s, at.locate(wrongType(flag))
		case isNull(scalar):
			return s, at.errorf("%s has no value", flag.Name)
		case !slices.Contains([]string{"!!str", "!!bool", "!!int", "!!float", "!!timestamp"}, scalar.ShortTag()):
			return s, at.errorf("%s has a YAML tag, which is not supported", flag.Name)
		case flag.Value.Type() == "bool" && scalar.Decode(&truth) == nil: // YAML also has yes, no, on and off
			s.values = at.values(strconv.FormatBool(truth))
		case takesList(flag):
			s.values = append(s.values, at.values(splitList(scalar.Value)...)...)
		default:
			s.values = at.values(strings.TrimSpace(scalar.Value))
		}
	}
	return s, nil
}

// resolved returns the node that an alias stands for, and any other node as it is.
func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
