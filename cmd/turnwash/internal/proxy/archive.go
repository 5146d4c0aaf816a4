package proxy

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/natefinch/atomic"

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
	saved []string // paths without their suffix, the oldest first
}

const requestSuffix, errorSuffix = ".request.json", ".error.txt"

func (a *archive) save(ctx context.Context, r provider.Report, request, failure []byte) {
	if kind := r.Refusal.Kind; kind == "rate limit" || kind == "outage" || kind == "credentials" {
		return // the request is not at fault, and the error may quote an API key
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	stem := filepath.Join(a.folder, time.Now().UTC().Format("20060102T150405.000000-")+rand.Text()[:6])
	failure = fmt.Appendf(nil, "status %d\n%s", r.Refusal.Status, failure)
	err := errors.Join(atomic.WriteFile(stem+requestSuffix, bytes.NewReader(request)), // with mode 0600
		atomic.WriteFile(stem+errorSuffix, bytes.NewReader(failure)))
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
