package catalog

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// A need says what a format, family or server requires of a history, and when. Its conditions are optional,
// and all that are given must hold.
type need struct {
	on           formats           // the request is in one of these formats
	family       string            // the model is of this family; implied in a family's own needs
	from, before version           // the model's version is in this range; before is excluded
	unless       string            // the model is not of this family
	models       lazyregexp.Regexp // matches the model's lower-case id
	// templated limits the need to servers that apply the model's own chat template. In minimal mode the
	// server must be known for certain to do so.
	templated bool

	refuses   Profile // applies in both modes, because the target refuses a history that lacks it
	prefers   Profile // applies in default mode only
	tolerates Profile // applies in minimal mode only
	waives    Profile // removes what earlier needs have added
	includes  []need  // apply next, each under its own conditions
}

// A resolver merges the needs that apply to one target into a Profile.
type resolver struct {
	Profile
	format    formats
	model     model
	minimal   bool
	templates bool
}

// Resolve returns the profile of a target. If api is empty, the provider's usual API is meant.
func Resolve(provider, api, model string, minimal bool) Profile {
	api = UsualAPI(provider, api)
	onServers := serversOf(provider, api)
	r := resolver{model: modelOf(model, onServers), minimal: minimal}
	isGateway := onServers == nil || onServers[0].gateway
	if r.model.hosted && onServers != nil && onServers[0].templates != 0 {
		// A self-hosted server cannot run Claude or GPT, so this must be a gateway that happens to use its
		// port.
		onServers, isGateway = nil, true
	}
	r.templates = slices.ContainsFunc(onServers, func(s *server) bool {
		return s.templates == surely || s.templates == likely && !minimal
	})
	r.apply(everyTarget, "")
	if f := FormatOf(api); f != nil {
		r.format = f.bit
		r.apply(everyFormat, "")
		r.apply(f.needs, "")
	}
	for _, f := range families {
		r.apply(f.needs, f.name)
		if isGateway && f.forwardedTo != "" && r.format == chat && !minimal {
			prefill := r.Prefill // gateways deal with a final assistant turn themselves
			r.apply(serverNamed(f.forwardedTo).needs, f.name)
			r.Prefill = prefill
		}
	}
	for _, s := range onServers {
		r.apply(s.needs, "")
	}
	return r.Profile
}

// apply merges the needs that the target meets. If family is not empty, they apply only to its models.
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
		r.apply(n.includes, family)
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
	case n.on != 0 && n.on&r.format == 0, n.templated && !r.templates, isExcepted,
		n.models != "" && !n.models.MatchString(r.model.id):
		return false
	case family == "":
		return true
	}
	return isMember && !v.less(n.from) && (n.before == version{} || v.less(n.before))
}
