package sync

import (
	"path/filepath"
	"testing"
	"time"

	st "ohmem/sync/internal/store/storetest"
)

func TestAFolderTellsOfSwapsWithOrWithoutEncryption(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	st.Want(t, GenerateKey(key), nil)
	for _, key := range []string{"", key} {
		remote := Remote{URL: "file://" + t.TempDir() + "/100% c#", User: "ada", KeyFile: key}
		_, err := Prepare(remote)
		st.Want(t, err, nil)
		terms := Settings{Remote: remote, Project: "shop"}.terms(t.TempDir())
		s, _, err := terms.Connect(t.Context())
		st.Want(t, err, nil)
		w := terms.Watch()
		defer w.Close()
		hear := func() {
			select {
			case <-w.Swapped():
			case <-time.After(time.Minute):
				t.Fatalf("no swap was heard with the key %q", key)
			}
		}
		tag := st.Swap(t, s, "", "one")
		w.Renew()
		hear() // the watch has begun
		st.Swap(t, s, tag, "two")
		hear()
	}
}
