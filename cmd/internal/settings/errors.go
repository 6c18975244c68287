package settings

import (
	"errors"
	"fmt"

	"ohmem/sync/hint"
)

// Errors to test with errors.Is. Most errors have a Hint() string method in their chain.
var (
	ErrNoVault = errors.New("there is no memory here")
	// ErrUsage marks a key, value or name that was given on the command line and is wrong.
	ErrUsage = errors.New("bad argument")
	// ErrForeign marks an identity file or a link that came with someone else's repository.
	ErrForeign = errors.New("it may have come from someone else")
	// ErrCloud marks a state directory or a folder store that a file-sync service would copy.
	ErrCloud = errors.New("inside a cloud-sync folder")
)

// usage makes an error an ErrUsage without changing its text.
type usage struct{ error }

func (u usage) Unwrap() []error { return []error{u.error, ErrUsage} }

// inFile says which file an error is about, and what to do if the error itself does not.
func inFile(path string, err error) error {
	err = fmt.Errorf("%s: %w", path, err)
	if hint.Of(err) != "" {
		return err
	}
	return hint.With(err, "fix that file in an editor")
}
