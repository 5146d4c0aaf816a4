package proxy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/turnwash/turnwash/provider"
)

// maxSaved is how many refused requests one process keeps, so that an agent that is stuck
// does not fill the disk.
const maxSaved = 100

// An archive saves refused requests for turnwash explain.
type archive struct {
	folder string
	logger *slog.Logger

	mu    sync.Mutex
	count int
	saved []string // paths without their suffix, the oldest first
}

const requestSuffix, errorSuffix = ".request.json", ".error.txt"

func (a *archive) save(ctx context.Context, r provider.Report, request, failure []byte) {
	if kind := r.Refusal.Kind; kind == "rate limit" || kind == "outage" || kind == "credentials" {
		return // the request is not at fault, and the error may quote an API key
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.count++
	now := time.Now().UTC().Format("20060102T150405")
	stem := filepath.Join(a.folder, fmt.Sprintf("%s-%d-%d", now, os.Getpid(), a.count))
	failure = fmt.Appendf(nil, "status %d\n%s", r.Refusal.Status, failure)
	err := errors.Join(writePrivate(stem+requestSuffix, request), writePrivate(stem+errorSuffix, failure))
	if err != nil {
		a.logger.WarnContext(ctx, "a refused request could not be saved", "error", err)
	} else {
		a.logger.InfoContext(ctx, "refused request saved", "request", stem+requestSuffix, "error", stem+errorSuffix)
	}
	a.saved = append(a.saved, stem)
	if len(a.saved) > maxSaved {
		_, _ = os.Remove(a.saved[0]+requestSuffix), os.Remove(a.saved[0]+errorSuffix) // they may be gone already
		a.saved = a.saved[1:]
	}
}

func writePrivate(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
