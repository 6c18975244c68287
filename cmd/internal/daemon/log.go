package daemon

import (
	"os"
	"path/filepath"
	"runtime/debug"
)

const (
	logName    = "log"
	maxLogSize = 1 << 20
)

// A boundedLog appends to a file, and moves it aside over the last one when it is full.
// Its one writer is a slog handler, which does not write concurrently.
type boundedLog struct {
	path string
}

// Write opens the file each time: records are rare, and the file may have been deleted.
func (l boundedLog) Write(record []byte) (int, error) {
	if info, err := os.Stat(l.path); err == nil && info.Size()+int64(len(record)) > maxLogSize {
		if err := os.Rename(l.path, l.path+".1"); err != nil {
			return 0, err
		}
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.Write(record)
}

// recordCrashes keeps the trace of a fatal error, which in the background has nowhere else to go.
func recordCrashes(state string) error {
	path := filepath.Join(state, "crash")
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if err := os.Rename(path, path+".1"); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	return debug.SetCrashOutput(f, debug.CrashOptions{})
}
