//go:build !unix

package supervise

import "os"

var forwardedSignals = []os.Signal{os.Interrupt}

// cameFromTerminal always returns true, because a Windows console sends an interrupt to all its processes.
func cameFromTerminal(os.Signal) bool { return true }
