package sqlite

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
)

const logHeaderSize, frameHeaderSize = 32, 24

// A log is the index of a write-ahead log, which has the pages that are newer than the database's.
type log struct {
	info   os.FileInfo
	header []byte           // nil if the log is empty
	pages  map[uint32]int64 // the offset of each page's last committed version
}

// readLog returns the index of the log. It reuses the last view's index if the log has not changed.
func (db *DB) readLog(file *os.File) (*log, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if db.log != nil && unchanged(db.log.info, info) && !db.log.restarted(file) {
		return db.log, nil
	}
	l := &log{info: info, pages: make(map[uint32]int64)}
	err = l.index(bufio.NewReader(file))
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	db.log = l
	return l, nil
}

// index reads the log's frames. It stops at the first frame that is torn, or is left over from before SQLite restarted
// the log.
func (l *log) index(r io.Reader) error {
	header := make([]byte, logHeaderSize)
	if _, err := io.ReadFull(r, header); err != nil {
		return err
	}
	const magic = 0x377f0682 // its lowest bit gives the byte order of checksums
	first, pageSize := binary.BigEndian.Uint32(header), binary.BigEndian.Uint32(header[8:])
	sum := checksum{order: binary.LittleEndian}
	if first&1 == 1 {
		sum.order = binary.BigEndian
	}
	sum.add(header[:24])
	if first&^1 != magic || pageSize > 1<<16 || !sum.is(header[24:]) {
		return nil
	}
	l.header = header
	frame, uncommitted := make([]byte, frameHeaderSize+pageSize), make(map[uint32]int64)
	for offset := int64(logHeaderSize); ; offset += int64(len(frame)) {
		if _, err := io.ReadFull(r, frame); err != nil {
			return err
		}
		sum.add(frame[:8])
		sum.add(frame[frameHeaderSize:])
		if salt := frame[8:16]; !bytes.Equal(salt, header[16:24]) || !sum.is(frame[16:]) {
			return nil
		}
		uncommitted[binary.BigEndian.Uint32(frame)] = offset + frameHeaderSize
		if commits := binary.BigEndian.Uint32(frame[4:]) != 0; commits {
			maps.Copy(l.pages, uncommitted)
			uncommitted = make(map[uint32]int64)
		}
	}
}

// restarted reports whether a writer has begun to overwrite the frames that were indexed.
func (l *log) restarted(file *os.File) bool {
	if l.header == nil {
		return false
	}
	header := make([]byte, logHeaderSize)
	_, err := file.ReadAt(header, 0)
	return err != nil || !bytes.Equal(header, l.header)
}

// A checksum runs over the log's header and all of its frames.
type checksum struct {
	order binary.ByteOrder
	a, b  uint32
}

func (c *checksum) add(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		c.a += c.order.Uint32(data) + c.b
		c.b += c.order.Uint32(data[4:]) + c.a
	}
}

func (c *checksum) is(stored []byte) bool {
	return c.a == binary.BigEndian.Uint32(stored) && c.b == binary.BigEndian.Uint32(stored[4:])
}
