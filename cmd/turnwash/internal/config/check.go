package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hbollon/go-edlib"
	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

// Choices gives the known values of the flags that take names, for checks and for a shell's completion.
var Choices = map[string]func() []string{
	"provider":   provider.Names,
	"api":        func() []string { return strings.Split(APINames, ", ") },
	"log-format": func() []string { return []string{"text", "json"} },
	"log-level":  func() []string { return []string{"debug", "info", "warn", "error"} },
	"without": func() []string {
		return slices.Concat(provider.RuleNames(), provider.StepNames(), []string{"recovery"})
	},
	"always": provider.AlwaysNames,
	"step":   provider.StepNames,
}

// Check validates the flags that were given to any command. The other functions of this package rely on it.
func Check(flags *pflag.FlagSet) (err error) {
	for _, s := range commandLineSettings(flags) {
		for _, text := range s.values {
			err = cmp.Or(err, checkValue(flags.Lookup(s.name), text))
		}
	}
	return err
}

// checkValue validates one value that the flag could parse. No error quotes a URL, which may hold an API key.
func checkValue(flag *pflag.Flag, text string) (err error) {
	name := "--" + flag.Name
	switch flag.Name {
	case "url", "upstream":
		if text != "" || flag.Name == "upstream" {
			_, err = proxy.ParseURL(name, text)
		}
	case "route":
		_, err = parseRoute(text)
	case "listen", "admin":
		if _, _, err := net.SplitHostPort(text); text != "" && (err != nil || strings.Contains(text, "/")) {
			return fmt.Errorf("%s must be HOST:PORT, such as 127.0.0.1:8787", name)
		}
	case "log-format", "log-level", "without", "always":
		return checkChoice(flag.Name, text)
	case "max-bytes":
		if n, _ := strconv.Atoi(flag.Value.String()); n < 1 || n > codec.MaxBytes {
			return fmt.Errorf("%s must be from 1 to %d", name, codec.MaxBytes)
		}
	case "header-timeout", "body-timeout": // zero or less is no limit
	default:
		if value := flag.Value.String(); flag.Name == "image-max-pixels" && value == "0" {
			return errors.New(name + " must be positive")
		} else if value != "" && value[0] == '-' && flag.Value.Type() != "string" {
			return errors.New(name + " must not be negative")
		}
	}
	return err
}

func checkChoice(flag, text string) error {
	switch known := Choices[flag](); {
	case slices.Contains(known, text), flag == "log-level" && slices.Contains(known, strings.ToLower(text)):
		return nil
	case flag == "without":
		return fmt.Errorf("--without: %w (turnwash policy lists a target's rules)", unknownName("rule", text, known))
	case flag != "always":
		return fmt.Errorf("--%s must be one of %s", flag, strings.Join(known, ", "))
	case slices.Contains(provider.StepNames(), text):
		const format = "--always: the step %s needs a refusal to work from; these do not: %s"
		return fmt.Errorf(format, text, strings.Join(known, ", "))
	default:
		return fmt.Errorf("--always: %w", unknownName("step", text, known))
	}
}

// unknownName returns an error that suggests the nearest known name. It quotes the unknown text only
// if that looks like a name, since a typo in a file can put a URL with an API key in a name's place.
func unknownName(kind, name string, known []string) error {
	plainName := regexp.MustCompile(`^[\pL\pN_ .-]{0,40}$`)
	if !plainName.MatchString(name) {
		return fmt.Errorf("there is no such %s; the names are %s", kind, strings.Join(known, ", "))
	}
	meant, _ := nearest(strings.ToLower(name), known)
	return fmt.Errorf("there is no %s %q; the nearest is %s", kind, name, meant)
}

// nearest returns the known name that takes the fewest edits, and their number. Swapping two letters is one edit.
func nearest(name string, known []string) (meant string, distance int) {
	edits := func(to string) int { return edlib.OSADamerauLevenshteinDistance(name, to) }
	meant = slices.MinFunc(known, func(a, b string) int { return edits(a) - edits(b) })
	return meant, edits(meant)
}
