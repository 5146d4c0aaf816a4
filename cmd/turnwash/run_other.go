//go:build !unix

package main

import "os"

var handedOn = []os.Signal{os.Interrupt}

// cameFromTerminal is always true where a console interrupts all its processes.
func cameFromTerminal(os.Signal) bool { return true }
