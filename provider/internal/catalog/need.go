package catalog

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/provider/internal/lazyregexp"
)

// A need is one statement about a format, family or server. Its conditions are
// optional, and all that are given must hold.
type need struct {
	on           formats
	family       string // the model is of this family; within a family that goes without saying
	from, before version
	unless       string // the model is not of this family
	models       lazyregexp.Regexp
	// templated says that the server applies the model's chat template. In minimal
	// mode, that must be certain.
	templated bool

	refuses   Profile // in both modes: the target is known to refuse anything else
	prefers   Profile // in default mode
	tolerates Profile // in minimal mode
	waives    Profile // takes back what was said before
}

// resolver lays needs over each other for one target.
type resolver struct {
	Profile
	format    formats
	model     model
	minimal   bool
	templates bool
}

// Resolve returns the profile of a target.
func Resolve(provider, api, model string, minimal bool) Profile {
	api = UsualAPI(provider, api)
	behind := serversOf(provider, api)
	r := resolver{model: modelOf(model, behind), minimal: minimal}
	isGateway := behind == nil || behind[0].gateway
	if r.model.hosted && behind != nil && behind[0].templates != 0 {
		behind, isGateway = nil, true // no such server runs this model, so its port has misled us
	}
	r.templates = slices.ContainsFunc(behind, func(s *server) bool {
		return s.templates == surely || s.templates == likely && !minimal
	})
	r.apply(everyTarget, "")
	if f := FormatOf(api); f != nil {
		r.format = f.bit
		r.apply(everyFormat, "")
		r.apply(f.needs, "")
	}
	for i := range families {
		f := &families[i]
		r.apply(f.needs, f.name)
		if isGateway && f.forwardedTo != "" && r.format == chat && !minimal {
			prefill := r.Prefill // gateways see to that themselves
			r.apply(serverNamed(f.forwardedTo).needs, f.name)
			r.Prefill = prefill
		}
	}
	for _, s := range behind {
		r.apply(s.needs, "")
	}
	return r.Profile
}

func (r *resolver) apply(needs []need, family string) {
	for i := range needs {
		n := &needs[i]
		if !r.meets(n, family) {
			continue
		}
		r.add(&n.refuses)
		if r.minimal {
			r.add(&n.tolerates)
		} else {
			r.add(&n.prefers)
		}
		r.remove(&n.waives)
	}
}

func (r *resolver) meets(n *need, family string) bool {
	if _, isMember := r.model.versions[family]; family != "" && !isMember {
		return false
	}
	family = cmp.Or(n.family, family)
	v, isMember := r.model.versions[family]
	_, isExcepted := r.model.versions[n.unless]
	switch {
	case n.on != 0 && n.on&r.format == 0, n.templated && !r.templates, isExcepted, n.models != "" && !n.models.MatchString(r.model.id):
		return false
	case family == "":
		return true
	}
	return isMember && !v.less(n.from) && (n.before == version{} || v.less(n.before))
}

// onlyFor returns needs that hold for one family only.
func onlyFor(family string, needs []need) []need {
	needs = slices.Clone(needs)
	for i := range needs {
		needs[i].family = family
	}
	return needs
}
