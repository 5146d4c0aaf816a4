package pngrow

import "testing"

func TestPaethFollowsItsDefinition(t *testing.T) {
	for i := range int32(1 << 24) {
		left, up, corner := i>>16, i>>8&0xff, i&0xff
		distance := func(v int32) int32 { return max(left+up-corner-v, v-left-up+corner) }
		want := left
		if distance(up) < distance(want) {
			want = up
		}
		if distance(corner) < distance(want) {
			want = corner
		}
		if got := paeth(left, up, corner); got != byte(want) {
			t.Fatalf("paeth(%d, %d, %d) = %d, want %d", left, up, corner, got, want)
		}
	}
}
