package oteltw_test

import (
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/oteltw"
)

// These functions hold the examples of the manual, so that they are compiled.

func _() {
	transport := provider.NewTransport(nil, oteltw.Observe(nil))
	_ = transport
}
