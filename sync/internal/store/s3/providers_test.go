package s3

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func conditionalWrite(r *http.Request) bool {
	return r.Method == http.MethodPut && r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != ""
}

func ignoringConditions(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if conditionalWrite(r) {
		r.Header.Del("If-Match")
		r.Header.Del("If-None-Match")
	}
	next.ServeHTTP(w, r)
}

func refusingConditions(status int) quirk {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if conditionalWrite(r) {
			refuse(w, r, status, "NotImplemented")
			return
		}
		next.ServeHTTP(w, r)
	}
}

// behindGoogle rewrites Accept-Encoding before the signature is checked, as Google's front end does.
func behindGoogle(q quirk) quirk {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "accept-encoding") {
			refuse(w, r, http.StatusForbidden, "SignatureDoesNotMatch")
			return
		}
		q(w, r, next)
	}
}

// Google documents the two conditions for reads alone, and not what becomes of a write that has one.
func TestProvidersWithoutConditionalWritesAreRefusedForThatReason(t *testing.T) {
	for name, c := range map[string]struct {
		quirk quirk
		fault string
	}{
		"Google Cloud Storage, ignoring": {behindGoogle(ignoringConditions), "ignores If-None-Match"},
		"Google Cloud Storage, refusing": {behindGoogle(refusingConditions(http.StatusBadRequest)), "refuses conditional writes"},
		"Backblaze B2":                   {refusingConditions(http.StatusNotImplemented), "refuses conditional writes"},
		"Wasabi":                         {ignoringConditions, "ignores If-None-Match"},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, c.quirk)
			h := connect(t, f.Config)
			_, err := h.Projects(t.Context())
			st.Want(t, err, nil)
			err = h.ProbeWrites(t.Context())
			st.WantHint(t, err, store.ErrPolicy, "conditional writes")
			wantSaid(t, err, c.fault)
			if left, err := h.at("users").List(t.Context(), "ada/"); err != nil || len(left) != 0 {
				t.Errorf("the probe left %v, %v", left, err)
			}
		})
	}
}

func TestAReachedCapIsNotBlamedOnTheCredentials(t *testing.T) {
	f := serve(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<Error><Code>AccessDenied</Code><Message>Cannot upload files, storage cap exceeded.</Message></Error>")
	})
	st.WantHint(t, connect(t, f.Config).ProbeWrites(t.Context()), store.ErrPolicy, "caps")
}

func TestAProxysRefusalIsNotTheStores(t *testing.T) {
	h := connect(t, serve(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "<html><body>Blocked by your network</body></html>", http.StatusForbidden)
	}).Config)
	_, err := h.Projects(t.Context())
	st.WantHint(t, err, store.ErrUnreachable, "proxy")
	st.WantHint(t, st.ManifestErr(t, h.Open("p"), ""), store.ErrUnreachable, "proxy")
}

func wantSaid(t *testing.T, err error, words string) {
	t.Helper()
	if !strings.Contains(err.Error(), words) {
		t.Errorf("%v does not say %q", err, words)
	}
}
