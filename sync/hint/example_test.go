package hint_test

import (
	"errors"
	"fmt"

	"ohmem/sync/hint"
)

func Example() {
	err := fmt.Errorf("sync: %w", hint.With(errors.New("nobody is signed in"), "run `ohmem %s`", "login"))
	fmt.Println(err)
	fmt.Println(hint.Of(err))
	// Output:
	// sync: nobody is signed in
	// run `ohmem login`
}
