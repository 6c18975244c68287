package store

import (
	"fmt"
	"io"
	"regexp"
)

// A part cannot be "..", hide as a dot file, or need quoting in a URL or on a line sent to git.
const keyPart = `[A-Za-z0-9_-][A-Za-z0-9._-]*`

var (
	objectKey = regexp.MustCompile(`^(` + keyPart + `/)+` + keyPart + `$`)
	folderKey = regexp.MustCompile(`^(` + keyPart + `/)+$`)
)

// CheckObject refuses a key that is not a plain path into a folder of the project.
func (k Key) CheckObject() error {
	if !objectKey.MatchString(string(k)) {
		return fmt.Errorf("%w: %q cannot name an object", ErrPolicy, k)
	}
	return nil
}

// CheckFolder refuses a key that is not a plain path ending in a slash.
func (k Key) CheckFolder() error {
	if !folderKey.MatchString(string(k)) {
		return fmt.Errorf("%w: %q cannot name a folder", ErrPolicy, k)
	}
	return nil
}

// CheckSize returns ErrTooLarge if size is over limit.
func (k Key) CheckSize(size, limit int64) error {
	if size > limit {
		return fmt.Errorf("%s is %w of %d bytes", k, ErrTooLarge, limit)
	}
	return nil
}

// ReadAtMost reads the object k from r, which claims to hold size bytes, or -1 if it does not say.
func ReadAtMost(k Key, r io.Reader, size, limit int64) ([]byte, error) {
	if err := k.CheckSize(size, limit); err != nil {
		return nil, err
	}
	if size >= 0 {
		data := make([]byte, size)
		_, err := io.ReadFull(r, data)
		return data, err
	}
	data, err := io.ReadAll(io.LimitReader(r, max(limit, limit+1))) // limit may be MaxInt64
	if err != nil {
		return nil, err
	}
	return data, k.CheckSize(int64(len(data)), limit)
}
