package git

import (
	"errors"
	"testing"

	"ohmem/sync/internal/store"
)

func TestWhatHostsSayIsClassified(t *testing.T) {
	const rejected = "\n ! [remote rejected] 1a2b -> ohmem/ada/p "
	for said, kind := range map[string]error{
		"remote: Internal Server Error" + rejected + "(Internal Server Error)":                        store.ErrUnreachable,
		"remote: fatal error in commit_refs" + rejected + "(failure)":                                 store.ErrUnreachable,
		"remote: Gitea: Internal Server Error" + rejected + "(pre-receive hook declined)":             store.ErrUnreachable,
		"remote: GitLab: Internal API unreachable" + rejected + "(pre-receive hook declined)":         store.ErrUnreachable,
		"fatal: unable to access 'https://host/n/': The requested URL returned error: 429":            store.ErrUnreachable,
		"fatal: unable to access 'https://host/read-only/': Could not resolve host: host":             store.ErrUnreachable,
		"remote: GitLab: Push operation timed out" + rejected + "(pre-receive hook declined)":         store.ErrUnreachable,
		"fatal: remote error: GitLab is currently unable to handle this request due to load.":         store.ErrUnreachable,
		"helper: lookup sso.invalid: no such host\nfatal: could not read Username for 'https://host'": store.ErrUnreachable,
		"signing failed: communication with agent failed\ngit@host: Permission denied (publickey).":   store.ErrUnreachable,
		"Down for maintenance on Friday.\ngit@host: Permission denied (publickey,password).":          store.ErrAuth,
		"ERROR: Permission to ada/maintenance.git denied to bob.":                                     store.ErrAuth,
		"remote: error: GH013: Repository rule violations found" + rejected + "(push declined)":       store.ErrPolicy,
		"error: RPC failed; HTTP 413 curl 22\nfatal: the remote end hung up unexpectedly":             store.ErrPolicy,
		"ERROR: The key you are authenticating with has been marked as read only.":                    store.ErrAuth,
		"Too many authentication failures\nfatal: Could not read from remote repository.":             store.ErrAuth,
		rejected + "(cannot lock ref 'refs/heads/ohmem/ada/p': is at 1a2b but expected 3c4d)":         store.ErrRace,
		"To host:prohibited.git\n ! [rejected] 1a2b -> ohmem/ada/read-only (stale info)":              store.ErrRace,
		" ! [rejected] (stale info)\nerror: failed to push some refs to 'host:denying/notes.git'":     store.ErrRace,
	} {
		if err := classify(&failure{command: "push", said: said}); !errors.Is(err, kind) {
			t.Errorf("%v is not %q", err, kind)
		}
	}
	if unknown := (&failure{command: "push", said: "fatal: something new"}); !errors.Is(classify(unknown), unknown) {
		t.Error("an unknown failure was given a kind")
	}
}
