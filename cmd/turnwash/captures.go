package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

// A capture is one request of a file that has many, or that says where each was sent.
type capture struct {
	line int // from 1
	body []byte
	url  string
	err  error
}

// captures iterates over the requests in a file that is no session. If the file is one
// bare request, its line is zero. A line may be a request, or an object with its "url"
// and, under "body", "body_text" or "request", the request as JSON or in a string.
func (in *input) captures(limit int) iter.Seq[capture] {
	return func(yield func(capture) bool) {
		var first []byte
		var err error
		number := 0
		for start := 0; err == nil && len(bytes.TrimSpace(first[min(start, len(first)):])) == 0; number++ {
			start = len(first)
			first, err = in.appendLine(first, limit)
		}
		// The first line of a pretty-printed request is no whole value.
		if ahead, _ := in.text.Peek(sniffSize); len(bytes.TrimSpace(ahead)) == 0 || !json.Valid(first) {
			rest, restErr := in.request(limit)
			whole := unwrap(append(first, rest...))
			whole.err = cmp.Or(unlessEOF(err), restErr)
			yield(whole)
			return
		}
		for line := first; ; number++ {
			c := unwrap(bytes.TrimSpace(line))
			c.line, c.err = number, unlessEOF(err)
			if (len(c.body) > 0 || c.err != nil) && !yield(c) || err != nil {
				return
			}
			line, err = in.appendLine(nil, limit)
		}
	}
}

func (in *input) appendLine(dst []byte, limit int) ([]byte, error) {
	for {
		piece, err := in.text.ReadSlice('\n')
		dst = append(dst, piece...)
		if len(dst) > limit {
			return nil, &codec.LimitError{Limit: limit}
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return dst, err
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func unwrap(record []byte) capture {
	var wrapper struct {
		URL           string
		Body, Request json.RawMessage
		Text          json.RawMessage `json:"body_text"`
	}
	_ = json.Unmarshal(record, &wrapper) // what is no wrapper is a request, and judged as one
	for _, inner := range []json.RawMessage{wrapper.Body, wrapper.Text, wrapper.Request} {
		// Cloud Code's own envelope has a "request", and no "url".
		if body := chain.Value(inner); body.Exists() && (wrapper.URL != "" || wrapper.Request == nil) {
			return capture{body: body.Bytes(), url: wrapper.URL}
		}
	}
	return capture{body: record}
}

// forURL returns the job for a captured request, which flags overrule.
func (j job) forURL(address string) job {
	u, err := url.Parse(address)
	if err != nil || address == "" {
		return j
	}
	detected, _ := provider.Detect(u)
	j.target = completed(j.target, detected)
	return j
}

// filesIn returns the JSON and JSONL files below a path if it is a folder, and else the path.
func filesIn(path string) (files []string, err error) {
	if info, statErr := os.Stat(path); path == "-" || statErr != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // opening it names the cause
	}
	err = filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		if extension := filepath.Ext(file); err == nil && entry.Type().IsRegular() && (extension == ".json" || extension == ".jsonl") {
			files = append(files, file)
		}
		return err
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s: the folder has no .json or .jsonl file", path)
	}
	return files, err
}
