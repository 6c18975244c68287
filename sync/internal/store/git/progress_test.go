package git

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func (h *host) machineWith(patience time.Duration) store.Store {
	c := h.config()
	c.patience = patience
	return h.open(c)
}

func incompressible(size int) string {
	data := make([]byte, size)
	rand.Read(data)
	return string(data)
}

func TestASilentHostTimesOut(t *testing.T) {
	h := newHost(t)
	h.overSSH(`test "$1" = -G || exec sleep 600`)
	h.configure("core.sshCommand", "ssh")
	err := st.ManifestErr(t, h.machineWith(100*time.Millisecond), "")
	if st.WantHint(t, err, store.ErrUnreachable, "network"); !strings.Contains(err.Error(), "no progress") {
		t.Errorf("%v does not name the cause", err)
	}
}

func TestKeepAlivesAreNoProgress(t *testing.T) {
	h := newHost(t)
	h.git("config", "receive.keepAlive", "1")
	script(t, filepath.Join(h.dir, "hooks/pre-receive"), "exec sleep 600")
	st.Want(t, st.SwapErr(t, h.machineWith(1500*time.Millisecond), "", "one"), store.ErrUnreachable)
}

func TestASlowFetchOutlastsThePatience(t *testing.T) {
	const patience, size = 3 * time.Second, 400 << 10
	h := newHost(t)
	h.overHTTP()
	manifest := incompressible(size)
	st.Swap(t, h.machine(), "", manifest)
	h.behind(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		reply := httptest.NewRecorder()
		git.ServeHTTP(reply, r)
		for name, values := range reply.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(reply.Code)
		for piece := range slices.Chunk(reply.Body.Bytes(), size/40) {
			_, _ = w.Write(piece)
			w.(http.Flusher).Flush()
			time.Sleep(patience / 32)
		}
	})
	st.WantManifest(t, h.machineWith(patience), "", manifest)
}

func TestAPushIsGivenTimeToLeaveTheBuffers(t *testing.T) {
	const patience = 200 * time.Millisecond
	h := newHost(t)
	h.overHTTP()
	c := h.config()
	tag := st.Swap(t, h.open(c), "", "one")
	h.behind(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); len(body) > 400<<10 {
			time.Sleep(3 * patience)
		}
		git.ServeHTTP(w, r)
	})
	c.patience = patience
	s := h.open(c)
	st.Put(t, s, "log/large", incompressible(400<<10))
	st.Swap(t, s, tag, "two")
}

func TestMetersDoNotHideTheCause(t *testing.T) {
	said := "Enumerating objects: 9, done.\nWriting objects:  50% (1/2)\rWriting objects: 100% (2/2)\rfatal: early EOF\n" +
		"Total 9 (delta 0)\nremote: Resolving deltas:   0% (0/5)   \rremote: no room\n"
	want(t, strings.Join(strings.Fields(withoutMeters(said)), " "), "fatal: early EOF remote: no room")
}
