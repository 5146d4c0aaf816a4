package remedy

import (
	"iter"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/refusal"
)

// A step returns what a refusal may teach, or nil.
type step func(*Case) *Lessons

// table has the steps for each kind of refusal, the mildest first. A kind without a row
// is the caller's to deal with.
var table = map[refusal.Kind][]step{
	refusal.Tokens:       {fewerTokens},
	refusal.MessageCount: {fewerMessages(0.95), fewerMessages(0.7), fewerMessages(0.4)},
	refusal.Bytes:        {fewerBytes},
	refusal.MediaCount:   {fewerMedia},
	refusal.ImageSide:    {narrowerImages, namedMedium, latestMedia, allMedia},
	refusal.MediumBytes:  {smallerImages, namedMedium, largestMedium, fewerBytes},
	refusal.BadMedium:    {namedMedium, describedMedia, linkedMedia, thinImages, damagedMedia, latestMedia, earlierMedia, allMedia},
	refusal.NoMedia:      {noMedia, otherMedia},
	refusal.LongValue:    {shorterValue},

	refusal.StaleSignature:   {staleReasoning},
	refusal.ForeignSignature: {namedState, allReasoning, allState},
	refusal.Undecryptable:    {namedState, allReasoning, allState},
	refusal.MissingItem:      {allItemIDs, allState},
	refusal.ExpiredState:     {containers, toolReferences, namedState, allState},

	refusal.Member: {strayMembers, unknownMember, unknownType},
	refusal.Type:   {unknownType, knownRole, unusualTypes, plainItems, wrongValue, mediaInResult, mediaParts, partsAsString},

	refusal.RoleOrder:        {needs(catalog.Alternation | catalog.NoEmptyContent), needs(catalog.NoToolUse)},
	refusal.SystemMessage:    {needs(catalog.OneSystem), needs(catalog.NoSystem)},
	refusal.DeveloperRole:    {needs(catalog.NoDeveloper)},
	refusal.ToolRole:         {needs(catalog.OneSystem), needs(catalog.NoToolUse | catalog.Alternation)},
	refusal.ParallelCalls:    {needs(catalog.OneCall)},
	refusal.Prefill:          {needs(catalog.NoPrefill)},
	refusal.Pairing:          {needs(catalog.Preferences), needs(catalog.PlainIDs), needs(catalog.Alternation)},
	refusal.CallID:           {statedIDs, needs(catalog.PlainIDs), needs(catalog.NineCharacterIDs)},
	refusal.ToolName:         {needs(catalog.PlainNames)},
	refusal.Arguments:        {needs(catalog.JSONArguments)},
	refusal.EmptyContent:     {needs(catalog.NoEmptyContent)},
	refusal.ContentList:      {needs(catalog.StringContent), needs(catalog.UserImages), needs(catalog.NoEmptyContent), allMedia},
	refusal.ImageRole:        {needs(catalog.UserImages), allMedia},
	refusal.MissingReasoning: {needs(catalog.ReasoningContent)},
	refusal.MissingSignature: {missingSignature},
	refusal.Reasoning:        {unknownMember, needs(catalog.NoReasoning)},
	refusal.CacheMarkers:     {needs(catalog.FewMarkers)},
}

// Candidates iterates over what to try for a refusal: the lessons so far with one more.
// Each step is worked out only when it is asked for.
func Candidates(c *Case, sofar Lessons) iter.Seq[Lessons] {
	return func(yield func(Lessons) bool) {
		for _, step := range table[c.Kind] {
			if l := step(c); l != nil && !yield(sofar.with(l)) {
				return
			}
		}
	}
}

// WithOwn returns the lessons so far with the caller's remedy of this index.
func WithOwn(sofar Lessons, index int) Lessons { return sofar.with(&Lessons{Own: []int{index}}) }

func needs(n catalog.Needs) step {
	return func(*Case) *Lessons { return &Lessons{Learned: catalog.Learned{Needs: n}} }
}

func statedIDs(c *Case) *Lessons {
	const mistral, shortest = 9, 16
	switch {
	case c.Limit == mistral || c.Used == mistral:
		return needs(catalog.NineCharacterIDs)(c)
	case c.Limit >= shortest:
		return &Lessons{Learned: catalog.Learned{IDLength: c.Limit}}
	}
	return nil
}

func missingSignature(c *Case) *Lessons {
	if strings.HasPrefix(c.Subject, "thought") {
		return needs(catalog.DummySignature)(c)
	}
	return needs(catalog.SignedThinking)(c)
}
