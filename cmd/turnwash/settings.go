package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"
)

// A setting gives a flag its value. It comes from the command line, a variable or the file.
type setting struct {
	name   string
	origin origin
	values []value // exactly one, unless the flag takes a list
}

// A value has an origin of its own, since each item of a list may have its own line.
type value struct {
	text   string
	origin origin
}

// An origin is a variable's name, or a file and a line. It is empty for the command line.
type origin string

// locate puts the origin before an error's message. It returns err unchanged if either is empty.
func (o origin) locate(err error) error {
	if o == "" || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", o, err)
}

func (o origin) errorf(format string, args ...any) error {
	return o.locate(fmt.Errorf(format, args...))
}

func (o origin) values(texts ...string) (values []value) {
	for _, text := range texts {
		values = append(values, value{text, o})
	}
	return values
}

func hasSetting(settings []setting, name string) bool {
	return slices.ContainsFunc(settings, func(s setting) bool { return s.name == name })
}

// flagsOf returns a new set with the flags that register adds.
func flagsOf(register func(*pflag.FlagSet)) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	register(flags)
	return flags
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// takesList reports whether a flag's value is a list. That is false for --upstream, which is declared
// as a list only so that repeating it can be warned of.
func takesList(flag *pflag.Flag) bool {
	_, isSlice := flag.Value.(pflag.SliceValue)
	return isSlice && flag.Name != "upstream"
}

// splitList cuts a list at commas and white space.
func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// commandLineSettings returns a setting for each flag that was given.
func commandLineSettings(flags *pflag.FlagSet) (settings []setting) {
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Name == "help" { // cobra adds this flag, and runs the command if it is --help=false
			return
		}
		texts := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			texts = list.GetSlice()
		}
		settings = append(settings, setting{name: flag.Name, values: origin("").values(texts...)})
	})
	return settings
}

// apply replaces the value of the setting's flag. It calls check after each value, so that
// an error has the origin of the value that caused it.
func (s setting) apply(flags *pflag.FlagSet, check func() error) error {
	flag := flags.Lookup(s.name)
	set := flag.Value.Set
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		set = list.Append
		_ = list.Replace(nil) // there is no value that could fail to parse
	}
	leadingZero := regexp.MustCompile(`^[+-]?0[\d_]`)
	for _, v := range s.values {
		if strings.HasPrefix(flag.Value.Type(), "int") && leadingZero.MatchString(v.text) {
			return v.origin.errorf("%s must not start with 0, which would make it octal", s.name)
		}
		if set(v.text) != nil { // pflag's error quotes the value, which may hold an API key
			return v.origin.locate(wrongType(flag))
		}
		if err := check(); err != nil {
			return v.origin.locate(err)
		}
	}
	return nil
}

// wrongType returns an error that says what kind of value a flag takes.
func wrongType(flag *pflag.Flag) error {
	wanted := "a single value"
	switch kind := flag.Value.Type(); {
	case kind == "bool":
		wanted = "true or false"
	case kind == "duration":
		wanted = "a duration with a unit, such as 45s or 10m"
	case strings.HasPrefix(kind, "int"):
		wanted = "a whole number, with no unit"
	case flag.Name == "route":
		wanted = "a list of PREFIX=URL; those with settings of their own go under " + routesKey
	case takesList(flag):
		wanted = "a list of names, such as [a, b]"
	}
	return errors.New(flag.Name + " must be " + wanted)
}

const variablePrefix = "TURNWASH_"

// variableFor returns the name of a flag's variable, such as TURNWASH_LOG_LEVEL.
func variableFor(flag string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// variableSettings returns a setting for each flag whose variable is set. An empty variable
// counts as unset, since deployment templates turn a missing value into an empty one.
func variableSettings(flags *pflag.FlagSet) (settings []setting) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := variableFor(flag.Name)
		text := strings.TrimSpace(os.Getenv(name))
		if text == "" {
			return
		}
		texts := []string{text}
		if takesList(flag) {
			texts = splitList(text)
		}
		settings = append(settings, setting{flag.Name, origin(name), origin(name).values(texts...)})
	})
	return settings
}

// misspeltVariables returns a warning for each TURNWASH_ variable that looks like a typo. Unknown variables
// cannot be errors, because Kubernetes sets TURNWASH_PORT and others for a service called turnwash.
func misspeltVariables(flags *pflag.FlagSet) (warnings []string) {
	const mostEdits = 2
	var known []string
	for _, name := range flagNames(flags) {
		known = append(known, variableFor(name))
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, variablePrefix) {
			continue
		}
		if meant, distance := nearest(name, known); distance > 0 && distance <= mostEdits {
			warning := fmt.Sprintf("the variable %s is not known, and is ignored; did you mean %s?", name, meant)
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
