package codex

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// basePath is where the header of a fork or a reverted thread names its base: the file that has the first part of its
// history, and how many bytes of that file count.
const basePath = "payload.history_base"

// Unpack returns a function that writes a whole thread as plain lines, if the file is compressed or has a base. For any
// other file it returns nil. The file's path may be empty.
func Unpack(file *io.SectionReader, path string) func(io.Writer) error {
	start := make([]byte, 256)
	_, _ = file.ReadAt(start, 0)
	content := func() io.Reader { return io.NewSectionReader(file, 0, file.Size()) }
	var base rawjson.Object
	if bytes.Contains(start, []byte(`"session_meta"`)) {
		_, base = readHeader(content())
	}
	if !store.IsCompressed(start) && !base.JSON.IsObject() {
		return nil
	}
	return func(w io.Writer) error { return writeThread(w, content(), math.MaxInt64, []string{path}) }
}

// readHeader returns all of r's content, and the base that its header names.
func readHeader(r io.Reader) (content io.Reader, base rawjson.Object) {
	const longestHeader = 4 << 20
	var seen bytes.Buffer
	header, _ := bufio.NewReader(io.TeeReader(io.LimitReader(r, longestHeader), &seen)).ReadBytes('\n')
	return io.MultiReader(&seen, r), rawjson.Split(bytes.TrimSpace(jsonstring.TrimBOM(header))).In(basePath)
}

// writeThread writes the base of a file, and then at most length bytes of the file itself. The last of paths is the
// file's own, and the others lead to it. If the base cannot be found, the first line written names a base.
func writeThread(w io.Writer, file io.Reader, length int64, paths []string) error {
	content, base := readHeader(store.Decompressed(file))
	if path := findBase(base.Text("thread_id"), paths); path != "" {
		baseFile, err := os.Open(path)
		if err != nil {
			return err
		}
		defer baseFile.Close()
		if err := writeThread(w, baseFile, base.Int("end_byte_offset"), append(paths, path)); err != nil {
			return err
		}
	}
	_, err := io.Copy(w, io.LimitReader(content, length))
	return err
}

// findBase looks for the file with an id among Codex's sessions, and around the first of paths. It skips the paths.
func findBase(id string, paths []string) string {
	if id == "" {
		return ""
	}
	folders := []string{sessions(), filepath.Join(home(), "archived_sessions")}
	if above, _, ok := strings.Cut(filepath.ToSlash(paths[0]), "/sessions/"); ok {
		folders = append(folders, filepath.Join(above, "sessions"))
	}
	files := store.Files(filepath.Dir(paths[0]), 0)
	for _, folder := range slices.Compact(folders) {
		files = append(files, store.Files(folder, yearMonthDay)...)
	}
	for _, file := range files {
		name := rolloutName.Compiled().FindStringSubmatch(filepath.Base(file.Path))
		if name != nil && cmp.Or(name[2], name[1]) == id && !slices.Contains(paths, file.Path) {
			return file.Path
		}
	}
	return ""
}
