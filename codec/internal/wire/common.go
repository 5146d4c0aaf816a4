package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// Role reads the "role" member as most formats spell it.
func (r *Request) Role(message driver.Node) chain.Role { return RoleNamed(r.Word(message, "role")) }

// RoleNamed is [Request.Role] for the member's text.
func RoleNamed(name []byte) chain.Role {
	switch string(name) {
	case "user":
		return chain.User
	case "assistant":
		return chain.Assistant
	case "system", "developer":
		return chain.System
	}
	return chain.OtherRole
}

// Roleless reports whether a message has content, and either no role or the id of a call, as a result has.
// Its turn gets [chain.OtherRole]. Its content is still decoded into blocks, unlike that of a message with
// an unknown role, since a rule may give it a role.
func (r *Request) Roleless(message driver.Node) bool {
	isResult := r.Find(message, "tool_call_id|tool_use_id|call_id") != 0
	return (r.Value(r.Get(message, "role")).Empty() || isResult) && r.Get(message, "content") != 0
}

// MessageShapes returns a [Format.Message] whose new messages start from these skeletons.
func MessageShapes(system, user, assistant string) func(chain.Role) *Shape {
	shapes := [...]*Shape{
		chain.System: NewShape(0, system, Paths{}), chain.User: NewShape(0, user, Paths{}),
		chain.Assistant: NewShape(0, assistant, Paths{}),
	}
	return func(role chain.Role) *Shape {
		if role != chain.System && role != chain.Assistant {
			role = chain.User
		}
		return shapes[role]
	}
}

// RoleMessage is the [Format.Message] of most formats.
var RoleMessage = MessageShapes(`{"role":"system"}`, `{"role":"user"}`, `{"role":"assistant"}`)

// AnySet returns a function that reports whether a request has a value that is not empty at one of
// the paths.
func AnySet(paths ...string) func(*Request) bool {
	return func(r *Request) bool {
		for _, path := range paths {
			if !r.Member(r.Body, path).Empty() {
				return true
			}
		}
		return false
	}
}

// AsksForDetail reports whether the "detail" of an image asks for more than the default.
func AsksForDetail(detail chain.Value) bool {
	return !detail.Empty() && !detail.Is("auto") && !detail.Is("low")
}

// OnlyKinds returns s if it has one of the kinds, and otherwise Other. It is for places where only
// some kinds of block have a meaning, such as the content of a result.
func OnlyKinds(s *Shape, kinds chain.Kind) *Shape {
	if s.kind&kinds == 0 {
		return Other
	}
	return s
}
