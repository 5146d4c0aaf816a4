// Package sqlite reads the rows of tables from an SQLite database that may be in use.
//
// It opens the database and its write-ahead log only to read them, takes no locks, and looks
// only at the pages of the tables that it is asked for. The format is described at
// https://www.sqlite.org/fileformat2.html. Text must be UTF-8, and tables must have row ids.
package sqlite

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"
)

var (
	errDamaged = errors.New("the database is damaged")
	errBusy    = errors.New("the database keeps changing while it is read: try again")
)

// A DB is a database. It holds no file open between views, and is safe for concurrent use.
type DB struct {
	path string

	mu  sync.Mutex
	log *log // the index of the write-ahead log, cached from the last view
}

// New returns the database at a path.
func New(path string) *DB { return &DB{path: path} }

// A Tx reads one committed state of a database.
type Tx struct {
	ctx              context.Context
	file, logFile    *os.File
	log              *log
	pageSize, usable int
	// size is the size of the database plus its log. Only a walk of a damaged tree reads more than that.
	size   int64
	tables map[string]*table
}

// View calls read with the latest committed state. View takes no lock, so a writer may checkpoint its log into the
// database during the read and make the data inconsistent. View detects that, and calls read again.
func (db *DB) View(ctx context.Context, read func(*Tx) error) error {
	const attempts = 5
	for range attempts {
		if stable, err := db.view(ctx, read); stable {
			return err
		}
	}
	return errBusy
}

// view makes one attempt. It reports stable as false if the files changed during the read.
func (db *DB) view(ctx context.Context, read func(*Tx) error) (stable bool, err error) {
	file, err := os.Open(db.path)
	if err != nil {
		return true, err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return true, err
	}
	tx := &Tx{ctx: ctx, file: file, size: before.Size(), log: new(log)}
	switch tx.logFile, err = os.Open(db.path + "-wal"); {
	case err == nil:
		defer tx.logFile.Close()
		if tx.log, err = db.readLog(tx.logFile); err != nil {
			return true, err
		}
		tx.size += tx.log.info.Size()
	case !errors.Is(err, os.ErrNotExist):
		return true, err
	}
	if err = tx.begin(); err == nil {
		err = read(tx)
	}
	after, statErr := file.Stat()
	return statErr == nil && unchanged(before, after) && !tx.log.restarted(tx.logFile), err
}

func unchanged(before, after os.FileInfo) bool {
	return before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
}

const headerSize = 100

// begin reads the header and the schema.
func (tx *Tx) begin() error {
	header := make([]byte, headerSize)
	switch err := tx.readPage(header, 1); {
	case err != nil && tx.size == 0: // SQLite takes an empty file as an empty database
		return nil
	case err != nil:
		return err
	case string(header[:16]) != "SQLite format 3\x00":
		return errors.New("the file is not an SQLite database")
	case binary.BigEndian.Uint32(header[56:]) > 1:
		return errors.New("the database is not in UTF-8")
	}
	if tx.pageSize = int(binary.BigEndian.Uint16(header[16:])); tx.pageSize == 1 {
		tx.pageSize = 1 << 16
	}
	const leastUsable = 480
	if tx.usable = tx.pageSize - int(header[20]); tx.usable < leastUsable {
		return errDamaged
	}
	return tx.readSchema()
}

// readPage fills buf from the start of a page. It takes the page from the log if the log has a newer version.
func (tx *Tx) readPage(buf []byte, number uint32) error {
	if number == 0 {
		return errDamaged
	}
	file, offset := tx.file, int64(number-1)*int64(tx.pageSize)
	if at, ok := tx.log.pages[number]; ok {
		file, offset = tx.logFile, at
	}
	_, err := file.ReadAt(buf, offset)
	if errors.Is(err, io.EOF) {
		return errDamaged
	}
	return err
}
