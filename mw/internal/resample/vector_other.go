//go:build !amd64 || purego

package resample

var narrow, blend = narrowPortable, blendPortable
