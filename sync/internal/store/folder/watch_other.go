//go:build !linux

package folder

import "ohmem/sync/internal/store"

// Watch returns nil, so the store is only polled. A kqueue watch holds files open, and SMB does not let
// another machine replace a file that is open.
func (Home) Watch(string) store.Watch { return nil }
