package remedy

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/refusal"
)

// prevents has the rules of the presets that keep each kind of refusal from coming.
var prevents = map[refusal.Kind]string{
	refusal.Tokens:           "fit-tokens",
	refusal.Bytes:            "request-size",
	refusal.MediaCount:       "media-count keep-images",
	refusal.ImageSide:        "images",
	refusal.MediumBytes:      "images",
	refusal.BadMedium:        "images documents",
	refusal.StaleSignature:   "compacted-thinking",
	refusal.ForeignSignature: "unsigned-thinking foreign-reasoning signature-encoding",
	refusal.Undecryptable:    "foreign-reasoning",
	refusal.MissingItem:      "item-ids orphan-reasoning unusable-reasoning unstored-references",
	refusal.Member:           "fields cache-markers drop-call-ids earlier-reasoning unusable-reasoning",
	refusal.Type:             "fields plain-items missing-role result-data unusable-reasoning",
	refusal.RoleOrder:        "alternate-roles merge-user-turns merge-model-turns user-first reply-after-results prompt-before-calls tools-as-text pair-tool-calls late-system",
	refusal.SystemMessage:    "late-system merge-system-turns system-placement fields",
	refusal.DeveloperRole:    "fields",
	refusal.ToolRole:         "tools-as-text pair-tool-calls",
	refusal.ParallelCalls:    "split-calls",
	refusal.Prefill:          "prefill separate-text",
	refusal.Pairing:          "pair-tool-calls gather-results server-tools",
	refusal.CallID:           "call-ids pair-tool-calls",
	refusal.ToolName:         "call-names",
	refusal.Arguments:        "call-arguments",
	refusal.EmptyContent:     "blank-text empty-turns blank-system empty-compaction fields prefill",
	refusal.ContentList:      "string-content result-data fields empty-turns",
	refusal.ImageRole:        "result-images",
	refusal.MissingReasoning: "required-reasoning",
	refusal.MissingSignature: "dummy-signature unsigned-thinking loop-thinking",
	refusal.Reasoning:        "unusable-reasoning fields earlier-reasoning",
	refusal.CacheMarkers:     "cache-markers",
}

// Foreseen reports whether one of a preset's changes answers the refusal: one by a rule
// for its kind, in the message that it names or beside it. If the kind is not known, any
// change in that very message counts.
func Foreseen(c *Case, changes []chain.Change) bool {
	rules := strings.Fields(prevents[c.Kind])
	return slices.ContainsFunc(changes, func(change chain.Change) bool {
		distance := max(int(change.Message)-c.Message, c.Message-int(change.Message))
		if c.Kind == refusal.Unknown {
			return c.Message >= 0 && distance == 0
		}
		return slices.Contains(rules, change.Rule) && (c.Message < 0 || change.Message < 0 || distance <= 1)
	})
}
