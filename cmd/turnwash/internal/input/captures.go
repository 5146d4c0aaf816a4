package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/turnwash/turnwash/chain"
)

// A Capture is one request read from a file, with the URL that it was sent to if the file has that.
type Capture struct {
	Line int // counts from 1, and is 0 if the file has only this request
	Body []byte
	URL  string
	Err  error
}

// Captures iterates over the requests in a file that has either a single request or one on each line.
func (in *Input) Captures(limit int) iter.Seq[Capture] {
	return func(yield func(Capture) bool) {
		first, number, err := in.firstLine(limit)
		// There is a single request if nothing follows the first line, or if that line is not valid
		// JSON by itself, as in a pretty-printed request.
		if ahead, _ := in.Text.Peek(sniffSize); len(bytes.TrimSpace(ahead)) == 0 || !json.Valid(first) {
			rest, restErr := in.ReadAll(limit)
			whole := unwrap(append(first, rest...))
			whole.Err = cmp.Or(unlessEOF(err), restErr)
			yield(whole)
			return
		}
		for line := first; ; number++ {
			c := unwrap(bytes.TrimSpace(line))
			c.Line, c.Err = number, unlessEOF(err)
			if (len(c.Body) > 0 || c.Err != nil) && !yield(c) || err != nil {
				return
			}
			line, err = in.readLine(nil, limit)
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// unwrap takes a request out of a wrapper such as {"url": "...", "body": {...}}. The request may
// also be under "body_text" or "request", and may be in a string. Any other record is a bare request.
func unwrap(record []byte) Capture {
	var wrapper struct {
		URL           string
		Body, Request json.RawMessage
		Text          json.RawMessage `json:"body_text"`
	}
	_ = json.Unmarshal(record, &wrapper) // invalid JSON is reported later, when it is read as a request
	for _, inner := range []json.RawMessage{wrapper.Body, wrapper.Text, wrapper.Request} {
		// An object with "request" but no "url" is not a wrapper: requests to Google's Cloud Code look like that.
		if body := chain.Value(inner); body.Exists() && (wrapper.URL != "" || wrapper.Request == nil) {
			return Capture{Body: body.Bytes(), URL: wrapper.URL}
		}
	}
	return Capture{Body: record}
}

// Files returns the JSON and JSONL files below a folder. Any other path is returned as it is.
func Files(path string) (files []string, err error) {
	if info, statErr := os.Stat(path); path == "-" || statErr != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // the caller gets the error when it opens the path
	}
	err = filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		extension := filepath.Ext(file)
		if err == nil && entry.Type().IsRegular() && (extension == ".json" || extension == ".jsonl") {
			files = append(files, file)
		}
		return err
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s: the folder has no .json or .jsonl file", path)
	}
	return files, err
}
