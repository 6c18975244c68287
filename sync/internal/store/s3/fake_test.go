package s3

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	st "ohmem/sync/internal/store/storetest"
)

func TestMain(m *testing.M) {
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "AWS_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	os.Setenv("HTTPS_PROXY", "http://127.0.0.1:0") // a request that misses its stand-in stays on this machine
	os.Setenv("NO_PROXY", "localhost")
	os.Exit(m.Run())
}

// A quirk stands in front of the fake server, to behave as some real one does.
type quirk func(w http.ResponseWriter, r *http.Request, next http.Handler)

func faithful(w http.ResponseWriter, r *http.Request, next http.Handler) { next.ServeHTTP(w, r) }

func refuse(w http.ResponseWriter, r *http.Request, status int, code string) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>refused</Message></Error>", code)
}

type fake struct {
	Config
	backend               *s3mem.Backend
	requests, connections atomic.Int64
}

func serve(t *testing.T, q quirk) *fake {
	f := &fake{backend: s3mem.New()}
	st.Want(t, f.backend.CreateBucket("notes"), nil)
	next := gofakes3.New(f.backend).Server()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		q(w, r, next)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			f.connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	f.Config = Config{Place: Place{"notes", "my team/é"}, User: "ada", Endpoint: server.URL, AccessKeyID: "id", SecretAccessKey: "secret"}
	return f
}

func (f *fake) wantRequests(t *testing.T, want int64) {
	t.Helper()
	if got := f.requests.Swap(0); got != want {
		t.Fatalf("made %d requests, want %d", got, want)
	}
}

func connect(t testing.TB, c Config) *Home {
	h, err := New(t.Context(), c)
	st.Want(t, err, nil)
	t.Cleanup(h.transport.pool.CloseIdleConnections)
	return h
}

// likeCeph refuses an If-Match in quotes.
func likeCeph(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if tag := r.Header.Get("If-Match"); strings.HasPrefix(tag, `"`) {
		refuse(w, r, http.StatusPreconditionFailed, "PreconditionFailed")
		return
	} else if tag != "" {
		r.Header.Set("If-Match", `"`+tag+`"`)
	}
	next.ServeHTTP(w, r)
}

// rewriting changes each answer before it is sent.
func rewriting(change func(*httptest.ResponseRecorder)) quirk {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		change(answer)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

func weakTags(answer *httptest.ResponseRecorder) {
	answer.Header().Set("ETag", "W/"+answer.Header().Get("ETag"))
}

func missingIsForbidden(answer *httptest.ResponseRecorder) {
	if answer.Code == http.StatusNotFound {
		answer.Code, answer.Body = http.StatusForbidden, bytes.NewBufferString("<Error><Code>AccessDenied</Code></Error>")
	}
}
