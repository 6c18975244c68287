package cache

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

type (
	database    = badger.DB
	transaction = badger.Txn
)

const valueLogSize = 16 << 20

// settings sizes badger for notes: its defaults make gigabytes of sparse files. It gets no compactors,
// which would wake an idle daemon, and write whether or not the disk has room.
func settings(dir string) badger.Options {
	return badger.DefaultOptions(dir).
		WithLogger(nil).
		WithMetricsEnabled(false).
		WithBypassLockGuard(true).
		WithSyncWrites(true).
		WithDetectConflicts(false).
		WithMemTableSize(4 << 20).
		WithNumMemtables(2).
		WithValueThreshold(64 << 10).
		WithValueLogFileSize(valueLogSize).
		WithVerifyValueChecksum(true).
		WithBaseTableSize(3 << 20). // twice this is set aside to build one, which must hold a memory table
		WithBlockSize(32 << 10).    // a value that overflows a block costs three times its size while a table is built
		WithBlockCacheSize(0).
		WithCompression(options.None).
		WithMaxLevels(2).
		WithNumCompactors(0).
		WithNumLevelZeroTables(1).
		WithNumLevelZeroTablesStall(math.MaxInt)
}

func openBadger(dir string) (db *badger.DB, err error) {
	defer recoverError(&err)
	if err := removeEmptyLogs(dir); err != nil {
		return nil, err
	}
	return badger.Open(settings(dir))
}

// closeBadger leaves a database that cannot be closed as a crash would leave it.
func closeBadger(db *badger.DB) error {
	if err := checkClosable(db.Opts().Dir); err != nil {
		return err
	}
	return db.Close()
}

// recoverError turns the panic with which badger meets a malformed file into an error.
func recoverError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// removeEmptyLogs clears what a crash leaves while badger is creating or deleting a log. Such a file
// holds nothing, but badger would refuse to open.
func removeEmptyLogs(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext == ".mem" || ext == ".vlog" {
			if info, statErr := entry.Info(); statErr == nil && info.Size() == 0 {
				err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return err
}
