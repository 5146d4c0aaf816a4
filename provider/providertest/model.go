package providertest

import (
	"regexp"
	"strconv"
)

// A version is a model's major version times ten plus its minor one: 46 is 4.6.
// It is zero for a model of another family.
type version int

var (
	claudeModel = regexp.MustCompile(`claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?:\D|$))?`)
	geminiModel = regexp.MustCompile(`gemini-(\d)(?:\.(\d))?`)
)

func (r *review) claudeVersion() version { return versionOf(claudeModel, r.model) }

func (r *review) geminiVersion() version { return versionOf(geminiModel, r.model) }

func versionOf(family *regexp.Regexp, model string) version {
	match := family.FindStringSubmatch(model)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2]) // zero if absent
	return version(major*10 + minor)
}
