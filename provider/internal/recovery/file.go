package recovery

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/turnwash/turnwash/internal/jsonstring"
)

const fileVersion = 2

// A header is the first JSON value of a file of lessons. In version 2 an [Entry] follows on each line, and
// replaces any earlier one with its key. In version 1 the header is all, and holds the entries.
type header struct {
	Version int `json:"version"`
	// Edition changes whenever the file is written anew, so that a reader knows whether it can read on.
	Edition string  `json:"edition,omitempty"`
	Lessons []Entry `json:"lessons,omitempty"`
}

var errDamaged = errors.New("it is damaged, or is no file of lessons")

// A journal is a private file that several processes append entries to. Saving an entry, or learning of a
// peer's, thus takes no longer as the file grows.
type journal struct {
	path  string
	store *Store // takes what is read

	mu      sync.Mutex
	seen    fs.FileInfo // the file when it was last read; nil if there was none
	edition string      // "" if the file cannot be appended to
	offset  int64       // how far it has been read
	lines   int
	readErr error   // from the last time that it was read
	unsaved []Entry // entries that are in memory only, since writing them failed
}

// catchUp loads what has been written since the last call. If the file cannot be read, memory stays as it is.
func (j *journal) catchUp() error {
	old := j.seen
	j.seen, _ = os.Stat(j.path) // if this fails, reading the file reports why
	if old == nil && j.seen == nil || old != nil && j.seen != nil &&
		os.SameFile(old, j.seen) && old.ModTime().Equal(j.seen.ModTime()) && old.Size() == j.seen.Size() {
		return nil
	}
	entries, isWhole, err := j.read()
	if j.readErr = err; err != nil {
		j.edition = ""
		return fmt.Errorf("%s: %w", j.path, err)
	}
	j.store.load(append(entries, j.unsaved...), isWhole)
	return nil
}

// read returns the entries that are new in the file, and reports whether they are all that it has.
func (j *journal) read() (entries []Entry, isWhole bool, _ error) {
	file, err := os.Open(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		j.edition = ""
		return nil, true, nil
	} else if err != nil {
		return nil, false, err
	}
	defer file.Close()
	var h header
	var head [3]byte
	_, _ = file.ReadAt(head[:], 0) // the decoder meets any error again
	start := int64(len(head) - len(jsonstring.TrimBOM(head[:])))
	decoder := json.NewDecoder(io.NewSectionReader(file, start, math.MaxInt64-start))
	switch err := decoder.Decode(&h); {
	case h.Version > fileVersion:
		return nil, false, fmt.Errorf("it has lessons of version %d, from a later release", h.Version)
	case errors.Is(err, io.EOF):
	case err != nil, h.Version < 1:
		return nil, false, damaged(start, err)
	}
	for _, e := range h.Lessons { // version 1 believed one acceptance, so its lessons are only suspicions
		if e.Fault != 0 {
			e.State = Failed
		}
		entries = append(entries, e)
	}
	if isWhole = h.Edition == "" || h.Edition != j.edition; isWhole {
		j.edition, j.offset, j.lines = h.Edition, start+decoder.InputOffset(), 0
	}
	start = j.offset
	for decoder = json.NewDecoder(io.NewSectionReader(file, start, math.MaxInt64-start)); ; j.lines++ {
		var e Entry
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return entries, isWhole, nil // a line that is cut off may still be being written
		} else if err != nil {
			return nil, false, damaged(start, err)
		}
		entries, j.offset = append(entries, e), start+decoder.InputOffset()
	}
}

func damaged(start int64, cause error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](cause); ok {
		return fmt.Errorf("byte %d: %w", start+syntax.Offset, errDamaged)
	} else if errors.Is(cause, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it ends too soon: %w", errDamaged)
	} else if errors.As(cause, new(*fs.PathError)) {
		return cause
	}
	return errDamaged
}

// add loads entries and saves them. If they cannot be saved they stay in memory, and are saved with the next.
func (j *journal) add(entries []Entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unsaved = append(j.unsaved[max(len(j.unsaved)-maxEntries, 0):], entries...)
	j.store.load(entries, false)
	path, unlock, err := j.lock()
	if err != nil {
		return err
	}
	defer unlock()
	_ = j.catchUp()                       // it leaves its error in readErr
	if errors.Is(j.readErr, errDamaged) { // it may be an unrelated file, whose path was given by mistake
		j.readErr = os.Rename(path, fmt.Sprintf("%s.damaged-%d", path, time.Now().UnixMilli()))
	}
	const lineEnd = 2 // at most "\r\n"; more than that is a line which a crash cut off
	switch {
	case j.readErr != nil:
		return j.readErr
	case j.edition != "" && j.seen.Size() <= j.offset+lineEnd && j.lines < 2*maxEntries:
		err = appendTo(path, encodeLines(j.unsaved))
	default:
		start := encodeLines([]header{{Version: fileVersion, Edition: rand.Text()}})
		err = atomic.WriteFile(path, bytes.NewReader(append(start, encodeLines(j.store.live())...)))
	}
	if err == nil {
		j.unsaved = nil
	}
	return err
}

// lock waits until no other process is writing the file. It returns the file's path without symbolic links,
// so that a link is not replaced, and all paths to one file have one lock.
func (j *journal) lock() (path string, unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(j.path), 0o700); err != nil {
		return "", nil, err
	}
	if info, err := os.Stat(j.path); err == nil && !info.Mode().IsRegular() { // such as /dev/null
		return "", nil, fmt.Errorf("%s is not a regular file", j.path)
	}
	if err := appendTo(j.path, nil); err != nil { // a link may point to a file that does not exist yet
		return "", nil, err
	}
	if path, err = filepath.EvalSymlinks(j.path); err != nil {
		return "", nil, err
	}
	const patience, poll = 5 * time.Second, 2 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	_, err = lock.TryLockContext(ctx, poll)
	return path, func() { _ = lock.Close() }, err
}

func appendTo(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func encodeLines[T header | Entry | *Entry](values []T) []byte {
	var out bytes.Buffer
	for _, v := range values {
		_ = json.NewEncoder(&out).Encode(v) // these types always marshal
	}
	return out.Bytes()
}
