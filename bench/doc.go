// Package bench holds the benchmarks. Each reports its time as a ratio to a floor
// or peer measured in the same run; docs/performance.md has the figures.
//
// Those on real data run when TURNWASH_CORPUS names a folder that has
// sessions/pi-large-session.jsonl and images/.
package bench
