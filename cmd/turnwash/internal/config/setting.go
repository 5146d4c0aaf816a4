package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/provider"
)

// A setting gives a flag its value. It comes from the command line, a variable or the file.
type setting struct {
	name   string
	origin origin
	values []string // exactly one, unless the flag takes a list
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

func hasSetting(settings []setting, name string) bool {
	return slices.ContainsFunc(settings, func(s setting) bool { return s.name == name })
}

func flagsOf(register func(*pflag.FlagSet)) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	register(flags)
	return flags
}

// takesList reports whether a flag's value is a list. That is false for --upstream, which is declared
// as a list only so that repeating it can be warned of.
func takesList(flag *pflag.Flag) bool {
	_, isSlice := flag.Value.(pflag.SliceValue)
	return isSlice && flag.Name != "upstream"
}

// valuesIn returns the values that a text in a variable or the file gives a flag.
func valuesIn(flag *pflag.Flag, text string) []string {
	if takesList(flag) {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	}
	return []string{strings.TrimSpace(text)}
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
		settings = append(settings, setting{name: flag.Name, values: texts})
	})
	return settings
}

// apply replaces the value of the setting's flag. An error has the setting's origin.
func (s setting) apply(flags *pflag.FlagSet) error {
	flag := flags.Lookup(s.name)
	set := flag.Value.Set
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		set = list.Append
		_ = list.Replace(nil) // there is no value that could fail to parse
	}
	for _, text := range s.values {
		var err error
		switch {
		case strings.HasPrefix(flag.Value.Type(), "int") && regexp.MustCompile(`^[+-]?0[\d_]`).MatchString(text):
			err = fmt.Errorf("%s must not start with 0, which would make it octal", s.name)
		case set(text) != nil: // pflag's error quotes the value, which may hold an API key
			err = wrongType(flag)
		case s.name == "api" && text != "" && !provider.API(text).Known(): // only a session can do without a codec
			err = fmt.Errorf("--api: %w", unknownName("API", text, Choices["api"]()))
		default:
			err = checkValue(flag, text)
		}
		if err != nil {
			return s.origin.locate(err)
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
		wanted = "a list of PREFIX=URL; those with settings of their own go under routes"
	case takesList(flag):
		wanted = "a list of names, such as [a, b]"
	}
	return errors.New(flag.Name + " must be " + wanted)
}

// variableFor returns the name of a flag's variable, such as TURNWASH_LOG_LEVEL.
func variableFor(flag string) string {
	return "TURNWASH_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// variableSettings returns a setting for each flag whose variable is set, and a warning for each variable that looks
// like a typo. An empty variable counts as unset, since deployment templates turn a missing value into an empty one.
// Unknown variables cannot be errors, because Kubernetes sets TURNWASH_PORT and others for a service called turnwash.
func variableSettings() (settings []setting, warnings []string) {
	const mostEdits = 2
	var known []string
	flagsOf(RegisterProxy).VisitAll(func(flag *pflag.Flag) {
		name := variableFor(flag.Name)
		known = append(known, name)
		if text := strings.TrimSpace(os.Getenv(name)); text != "" {
			settings = append(settings, setting{flag.Name, origin(name), valuesIn(flag, text)})
		}
	})
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if meant, distance := nearest(name, known); distance > 0 && distance <= mostEdits {
			warning := fmt.Sprintf("the variable %s is not known, and is ignored; did you mean %s?", name, meant)
			warnings = append(warnings, warning)
		}
	}
	return settings, warnings
}
