// Package bench holds the benchmarks. Each reports its time as a ratio to a reference measured in
// the same run, such as sonic.Valid on the same bytes. docs/performance.md has the figures.
//
// Benchmarks on real data run when TURNWASH_CORPUS names a folder that has
// sessions/pi-large-session.jsonl and images/.
package bench
