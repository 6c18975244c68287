package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"unicode/utf8"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ohmem/sync/hint"
)

const maxFileSize = 256 << 10

// read returns a settings file as UTF-8, and nil if there is none.
func read(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, inFile(path, fmt.Errorf("not a regular file of at most %d KiB", maxFileSize>>10))
	}
	text, err := io.ReadAll(f)
	if err != nil || utf8.Valid(text) && !bytes.HasPrefix(text, []byte("\uFEFF")) {
		return text, err // as nearly always, and a daemon reads several of these files a second
	}
	return io.ReadAll(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop)))
}

// errEmpty refuses a file of switches that is empty, as it is for a moment while an editor saves it.
var errEmpty = hint.With(errors.New("line 1: the file is empty"), "delete it if nothing should be switched off")

func blank(text []byte) bool { return text != nil && len(bytes.TrimSpace(text)) == 0 }

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// write replaces a file whole and durably, for its owner's eyes only, unless it is up to date.
func write(path string, text []byte) error {
	if old, err := read(path); err == nil && old != nil && bytes.Equal(old, text) {
		return nil
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o600)); err != nil {
		return err
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	return d.Sync()
}

// parsed remembers what a file last said. It compares bytes rather than stat data, which can miss
// a quick second change.
type parsed[T any] struct {
	last     atomic.Pointer[parse[T]]
	supposed *T // if set, it stands for the file
}

type parse[T any] struct {
	text  []byte
	value T
	err   error
}

// load returns what the file says now, which the caller must not change. A missing file is nil text.
func (p *parsed[T]) load(path string, decode func([]byte) (T, error)) (T, error) {
	if p.supposed != nil {
		return *p.supposed, nil
	}
	text, err := read(path)
	if err != nil {
		var none T
		return none, err
	}
	last := p.last.Load()
	if last == nil || !bytes.Equal(last.text, text) || (last.text == nil) != (text == nil) {
		last = &parse[T]{text: text}
		last.value, last.err = decode(text)
		p.last.Store(last)
	}
	if last.err != nil {
		return last.value, inFile(path, last.err)
	}
	return last.value, nil
}
