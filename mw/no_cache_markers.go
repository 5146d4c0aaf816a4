package mw

import "github.com/turnwash/turnwash/chain"

// NoCacheMarkers removes every cache marker from a request.
func NoCacheMarkers() chain.Middleware {
	markers := DeleteMembers(func(chain.Object, bool) []string { return []string{cacheMarker} }, Placeholders{})
	points := DropBlocks(chain.OtherKind, isCachePoint, noMarkers)
	return func(next chain.Stage) chain.Stage { return chain.Once(unmarkPreamble)(points(markers(next))) }
}

const noMarkers = "the target may take no cache markers; delete the marker"

func isCachePoint(b *chain.Block) bool { return b.Member("cachePoint") != nil }

func unmarkPreamble(tr *chain.Transcript) {
	tr.DeleteMember(cacheMarker, noMarkers)
	for tool := range tr.Object().Elements("tools") {
		tool.DeleteMember(cacheMarker, noMarkers)
	}
	if prompt := tr.SystemPrompt(); prompt != nil {
		for b := range prompt.Blocks() {
			if b.DeleteMember(cacheMarker, noMarkers); isCachePoint(b) {
				b.Drop(noMarkers)
			}
		}
	}
}
