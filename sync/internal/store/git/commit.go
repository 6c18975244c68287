package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// Left to itself, git would put this machine's name in the address.
const (
	anonymousName  = "ohmem"
	anonymousEmail = "ohmem@invalid"
	message        = "Sync notes"
)

// signPatience ends a signing program that waits for someone to touch a key or type a passphrase.
const signPatience = 20 * time.Second

// An importer describes the changes of one commit to `git fast-import`, which stores bytes as they
// are, with no filter or line-ending conversion.
type importer struct{ *bufio.Writer }

func (w *importer) put(path string, size int64, data io.Reader) error {
	fmt.Fprintf(w, "M 100644 inline %s\ndata %d\n", path, size)
	_, err := io.CopyN(w, data, size)
	return err
}

func (w *importer) delete(path string) { fmt.Fprintf(w, "D %s\n", path) }

// commit makes a child of parent, signed if the user signs commits.
func (r *repo) commit(ctx context.Context, parent commit, changes func(*importer) error) (commit, error) {
	script, sink := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		sink.CloseWithError(writeCommit(&importer{bufio.NewWriterSize(sink, 64<<10)}, parent, changes))
	}()
	id, err := r.feed(ctx, script, "fast-import", "--quiet", "--done")
	script.Close()
	<-written
	if err != nil {
		return "", err
	}
	if signs, err := r.setting(ctx, "--type=bool", "commit.gpgSign"); signs != "true" {
		return commit(id), err
	}
	return r.sign(ctx, commit(id), parent)
}

func writeCommit(w *importer, parent commit, changes func(*importer) error) error {
	fmt.Fprintf(w, "commit refs/heads/new\nmark :1\ncommitter %s <%s> %d +0000\n", anonymousName, anonymousEmail, time.Now().Unix())
	fmt.Fprintf(w, "data %d\n%s\n", len(message)+1, message)
	if parent != "" {
		fmt.Fprintf(w, "from %s\n", parent)
	}
	if err := changes(w); err != nil {
		return err
	}
	fmt.Fprint(w, "\nget-mark :1\nreset refs/heads/new\n\ndone\n") // the reset leaves no ref to lock
	return w.Flush()
}

// sign makes the commit again under the user's own name, by which a host finds their key.
func (r *repo) sign(ctx context.Context, unsigned, parent commit) (commit, error) {
	args := []string{"commit-tree", "-S", "-m", message, string(unsigned) + "^{tree}"}
	if parent != "" {
		args = append(args, "-p", string(parent))
	}
	name, err1 := r.setting(ctx, "user.name")
	email, err2 := r.setting(ctx, "user.email")
	if err := cmp.Or(err1, err2); err != nil {
		return "", err
	}
	signer := r.with("user.name="+cmp.Or(name, anonymousName), "user.email="+cmp.Or(email, anonymousEmail))
	limited, cancel := context.WithTimeout(ctx, signPatience)
	defer cancel()
	id, err := signer.run(limited, args...)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w: commit.gpgSign is on, and signing failed: %s", store.ErrAuth, err.Error())
		return "", hint.With(err, "load the key that user.signingKey names into its agent, then run `ohmem sync`")
	}
	return commit(id), err
}
