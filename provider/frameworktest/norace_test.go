//go:build !race

package frameworktest

const raceDetector = false
