package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func TestConformance(t *testing.T) {
	for name, q := range map[string]quirk{
		"Faithful": faithful, "UnquotedTags": likeCeph, "WeakTags": rewriting(weakTags), "MissingIsForbidden": rewriting(missingIsForbidden),
	} {
		t.Run(name, func(t *testing.T) {
			st.Want(t, connect(t, serve(t, q).Config).ProbeWrites(t.Context()), nil)
			st.Run(t, func(t *testing.T) st.Machine {
				c := serve(t, q).Config
				return func() store.Store { return connect(t, c).Open("p") }
			})
		})
	}
}

func TestTheProbeRefusesAServerWithoutCompareAndSwap(t *testing.T) {
	ignoring := func(header string) quirk {
		return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del(header)
			next.ServeHTTP(w, r)
		}
	}
	refusing := func(status int) quirk {
		return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Header.Get("If-Match") != "" {
				refuse(w, r, status, "No")
				return
			}
			next.ServeHTTP(w, r)
		}
	}
	for fault, q := range map[string]quirk{
		"ignores If-Match": ignoring("If-Match"), "ignores If-None-Match": ignoring("If-None-Match"),
		"refuses conditional writes": refusing(http.StatusNotImplemented), "the right ETag": refusing(http.StatusPreconditionFailed),
	} {
		f := serve(t, q)
		err := connect(t, f.Config).ProbeWrites(t.Context())
		if st.WantHint(t, err, store.ErrPolicy, "conditional writes"); !strings.Contains(err.Error(), fault) {
			t.Errorf("%v does not say %q", err, fault)
		}
		if left, err := f.backend.ListBucket("notes", nil, gofakes3.ListBucketPage{}); err != nil || len(left.Contents) != 0 {
			t.Errorf("the probe left %v, %v", left, err)
		}
	}
}

func TestTheProbeDoesNotTakeThrottlingForAPrecondition(t *testing.T) {
	var throttled atomic.Bool
	f := serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("If-Match") != "" && !throttled.Swap(true) {
			refuse(w, r, http.StatusTooManyRequests, "TooManyRequests")
			return
		}
		r.Header.Del("If-Match")
		next.ServeHTTP(w, r)
	})
	st.Want(t, connect(t, f.Config).ProbeWrites(t.Context()), store.ErrPolicy)
}

func TestAnswersAreClassifiedAndNothingIsSentTwice(t *testing.T) {
	for _, c := range []struct {
		status     int
		code       string
		swap, read error
		hint       string
	}{
		{409, "ConditionalRequestConflict", store.ErrRace, store.ErrUnreachable, "later"},
		{409, "ObjectLockedByBucketPolicy", store.ErrPolicy, store.ErrPolicy, "lock rule"},
		{429, "TooManyRequests", store.ErrRace, store.ErrThrottled, "later"},
		{503, "SlowDown", store.ErrRace, store.ErrThrottled, "later"},
		{400, "RequestTimeout", store.ErrUnreachable, store.ErrUnreachable, "later"},
		{403, "InvalidObjectState", store.ErrPolicy, store.ErrPolicy, "archive"},
		{400, "IllegalLocationConstraintException", store.ErrUnreachable, store.ErrUnreachable, "--region"},
		{503, "ServiceUnavailable", store.ErrUnreachable, store.ErrUnreachable, "later"},
		{500, "InternalError", store.ErrUnreachable, store.ErrUnreachable, "later"},
		{404, "NoSuchBucket", store.ErrUnreachable, store.ErrUnreachable, "create the bucket"},
		{404, "", store.ErrUnreachable, store.ErrUnreachable, "endpoint"},
		{301, "PermanentRedirect", store.ErrUnreachable, store.ErrUnreachable, "--region"},
		{403, "RequestTimeTooSkewed", store.ErrUnreachable, store.ErrUnreachable, "clock"},
		{401, "Unauthorized", store.ErrAuth, store.ErrAuth, "login"},
		{403, "SignatureDoesNotMatch", store.ErrAuth, store.ErrAuth, "login"},
		{403, "", store.ErrUnreachable, store.ErrUnreachable, "proxy"},
		{403, "UserProjectAccountProblem", store.ErrPolicy, store.ErrPolicy, "billing"},
		{307, "TemporaryRedirect", store.ErrUnreachable, store.ErrUnreachable, "--endpoint"},
	} {
		t.Run(fmt.Sprint(c.status, c.code), func(t *testing.T) {
			f := serve(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) { refuse(w, r, c.status, c.code) })
			s := connect(t, f.Config).Open("p")
			st.Want(t, st.SwapErr(t, s, "", "x"), c.swap)
			st.WantHint(t, st.ManifestErr(t, s, ""), c.read, c.hint)
			f.wantRequests(t, 2)
		})
	}
}

func TestALostReplyIsNotALostRace(t *testing.T) {
	f := serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut {
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	})
	s := connect(t, f.Config).Open("p")
	st.Want(t, st.ManifestErr(t, s, ""), store.ErrNotFound)
	st.Want(t, st.SwapErr(t, s, "", "landed"), store.ErrUnreachable)
	f.wantRequests(t, 2)
	st.WantManifest(t, s, "", "landed")
}

func TestABrokenServerIsUnreachable(t *testing.T) {
	partial := func(w http.ResponseWriter) {
		w.Header().Set("ETag", `"x"`)
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "half")
		w.(http.Flusher).Flush()
	}
	for name, q := range map[string]quirk{
		"silent":       func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() },
		"stalled":      func(w http.ResponseWriter, r *http.Request, _ http.Handler) { partial(w); <-r.Context().Done() },
		"cut short":    func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { partial(w) },
		"sign-in page": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, "<html>") },
		"redirect": func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, q)
			h := connect(t, f.Config)
			h.transport.patience = 300 * time.Millisecond
			err := st.ManifestErr(t, h.Open("p"), "")
			if st.WantHint(t, err, store.ErrUnreachable, "endpoint"); errors.Is(err, context.Canceled) || f.requests.Load() > 1 {
				t.Errorf("%v, after %d requests", err, f.requests.Load())
			}
		})
	}
}

func TestAPushIsThreeRequestsAndAnIdleRoundOne(t *testing.T) {
	f := serve(t, faithful)
	s := connect(t, f.Config).Open("p")
	f.wantRequests(t, 0)
	first := st.Swap(t, s, "", "one")
	f.wantRequests(t, 1)
	st.Want(t, st.ManifestErr(t, s, first), store.ErrNotModified)
	f.wantRequests(t, 1)
	st.Put(t, s, "objects/n/r.md", "x")
	s.(*bucket).lastSeen.Load().at = time.Now().Add(time.Hour) // however slow this machine is
	st.Swap(t, s, first, "two")
	f.wantRequests(t, 2)
}

func TestLongListingsArePagedAndConnectionsReused(t *testing.T) {
	f := serve(t, faithful)
	s := connect(t, f.Config).Open("p")
	st.InParallel(t, 1001, func(key store.Key) error { return s.Put(t.Context(), key, nil) })
	if n := f.connections.Load(); n > 2*idleConnections {
		t.Errorf("opened %d connections", n)
	}
	if objects, err := s.List(t.Context(), "objects/"); err != nil || len(objects) != 1001 || objects[0].Modified.IsZero() {
		t.Fatalf("listed %d objects, %v", len(objects), err)
	}
	f.wantRequests(t, 1001+2)
}

func TestAListingIsWholeOrAnError(t *testing.T) {
	const truncated = "<ListBucketResult><Name>notes</Name><IsTruncated>true</IsTruncated>%s</ListBucketResult>"
	for name, page := range map[string]string{
		"web page":       "<html><body>Sign in to the Wi-Fi</body></html>",
		"nothing":        "",
		"cut short":      "<ListBucketResult><Name>notes</Name><Contents>",
		"no token":       fmt.Sprintf(truncated, ""),
		"the same token": fmt.Sprintf(truncated, "<NextContinuationToken>a</NextContinuationToken>"),
	} {
		t.Run(name, func(t *testing.T) {
			h := connect(t, serve(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, page) }).Config)
			_, err := h.Projects(t.Context())
			st.Want(t, err, store.ErrUnreachable)
			_, err = h.Open("p").List(t.Context(), "objects/")
			st.Want(t, err, store.ErrUnreachable)
		})
	}
}

func TestAnUploadAlteredOnTheWayIsNotStored(t *testing.T) {
	s := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Body = io.NopCloser(strings.NewReader("tent"))
		next.ServeHTTP(w, r)
	}).Config).Open("p")
	st.Want(t, s.Put(t.Context(), "log/x", []byte("text")), store.ErrUnreachable)
	st.Want(t, st.GetErr(t, s, "log/x"), store.ErrNotFound)
}

func TestASwapDoesNotRecreateADeletedManifest(t *testing.T) {
	f := serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Header.Del("If-Match") // as older MinIO does when the object is missing
		next.ServeHTTP(w, r)
	})
	s := connect(t, f.Config).Open("p").(*bucket)
	first := st.Swap(t, s, "", "one")
	_, err := f.backend.DeleteObject(f.Bucket, s.name(store.ManifestKey))
	st.Want(t, err, nil)
	s.lastSeen.Load().at = time.Now().Add(-2 * sightingLasts)
	st.Want(t, st.SwapErr(t, s, first, "two"), store.ErrRace)
	st.Want(t, st.ManifestErr(t, s, ""), store.ErrNotFound)
}
