//go:build !purego

package resample

import "golang.org/x/sys/cpu"

func narrow(dst, src []byte, f *filter) {
	if cpu.X86.HasAVX2 {
		narrowAVX2(dst, src, f.starts, f.weights, f.stride)
	} else {
		narrowPortable(dst, src, f)
	}
}

func blend(dst, rows []byte, weights []int16) {
	if even := len(weights) + len(weights)%2; cpu.X86.HasAVX2 {
		blendAVX2(dst, rows[:even*len(dst)], weights[:even]) // the padding has a weight of zero
	} else {
		blendPortable(dst, rows, weights)
	}
}

// narrowAVX2 reads stride samples from each start. That and len(dst) are multiples of lanes.
//
//go:noescape
func narrowAVX2(dst, src []byte, starts []int32, weights []int16, stride int)

// blendAVX2 needs an even number of weights, and len(dst) a multiple of lanes.
//
//go:noescape
func blendAVX2(dst, rows []byte, weights []int16)
