package folder

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func wantSignal(t *testing.T, w store.Watch) {
	t.Helper()
	select {
	case <-w.Swapped():
	case <-time.After(time.Minute):
		t.Fatal("the watch told of no swap")
	}
}

// wantSwapsHeard makes the project, and swaps once more when the watch has found it.
func wantSwapsHeard(t *testing.T, h Home, w store.Watch) {
	t.Helper()
	s := h.Open("p")
	tag := st.Swap(t, s, "", "one")
	w.Renew()
	wantSignal(t, w)
	st.Swap(t, s, tag, "two")
	wantSignal(t, w)
	st.WantManifest(t, s, tag, "two")
}

func TestAWatchFollowsAStoreThatIsMadeAgain(t *testing.T) {
	h := prepared(t)
	w := h.Watch("p")
	defer w.Close()
	wantSwapsHeard(t, h, w)
	for _, remove := range []func(string) error{os.RemoveAll, func(dir string) error { return os.Rename(dir, dir+".old") }} {
		st.Want(t, remove(h.Dir), nil)
		_, err := h.Prepare()
		st.Want(t, err, nil)
		wantSwapsHeard(t, h, w)
	}
}

func TestAWatchOnAMissingStoreMakesNothing(t *testing.T) {
	h := Home{Dir: filepath.Join(t.TempDir(), "store"), User: "ada"}
	w := h.Watch("p").(watch)
	defer w.Close()
	for range 3 { // the third is taken once the first has been tried
		w.renew <- struct{}{}
	}
	wantEntries(t, filepath.Dir(h.Dir), 0)
	_, err := h.Prepare()
	st.Want(t, err, nil)
	wantSwapsHeard(t, h, w)
}

func TestNobodyWaitsForAWatchOnAHungShare(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	reached, _ := nas.hang(lookup)
	w := nas.mounted.Watch("p")
	w.Renew()
	<-reached
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.Renew()
		w.Renew()
		w.Close()
	}()
	select {
	case <-done:
	case <-time.After(hangsAtMost / 2):
		t.Fatal("a call waited for the share")
	}
}
