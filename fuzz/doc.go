// Package fuzz holds the fuzz targets and the seeded property tests. They use the
// library as a program would, and judge it with encoding/json.
package fuzz
