package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestDropBlocks(t *testing.T) {
	secret := func(b *chain.Block) bool { return b.Text().Is("secret") }
	ruletest.Run(t, mw.DropBlocks(chain.Text, secret, "secret; drop it"), ruletest.All, []ruletest.Case{
		{Name: "no match", In: "user: text(q)"},
		{Name: "match", In: "user: text(secret) text(q)", Want: "user: text(q)"},
		{Name: "emptied assistant", In: "user: text(q) | assistant: text(secret)", Want: "user: text(q)"},
		{Name: "whole kind", Rule: mw.DropBlocks(chain.Image, nil, "image; drop it"), In: "user: image text(q) image", Want: "user: text(q)"},
	})
}
