package daemon

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func TestAnyBytesSurviveAsAString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := ops.SyncRequest{Allow: []string{string(rapid.SliceOf(rapid.SampledFrom([]byte("\x00\xff\xef\xbf\xbde9\\\""))).Draw(t, "name"))}}
		var wire bytes.Buffer
		check(WriteJSON(&wire, sent, ""))
		got := must(parseRequest[ops.SyncRequest](wire.Bytes()))
		if got.Allow[0] != sent.Allow[0] {
			t.Fatalf("%q came back as %q", sent.Allow[0], got.Allow[0])
		}
	})
}

func TestWritingEscapesACopy(t *testing.T) {
	const name = "caf\xe9.md"
	sent := &ops.Resolved{Unsettled: []ops.Unsettled{{Path: name, Failure: &ops.Failure{Message: "<" + name}}}}
	var wire strings.Builder
	check(WriteJSON(&wire, sent, ""))
	want := `{"settled":[],"unsettled":[{"path":"caf\u0000e9.md","error":{"kind":"","message":"<caf\u0000e9.md"}}],"remaining":[],"left":[],"settled_dropped":[],"dropped":[]}` + "\n"
	if wire.String() != want {
		t.Errorf("wrote %s, want %s", &wire, want)
	}
	if u := sent.Unsettled[0]; u.Path != name || u.Failure.Message != "<"+name || sent.Settled != nil {
		t.Errorf("the original became %+v", sent)
	}
}

func TestTheDiffOfANewNoteHasNoFrom(t *testing.T) {
	var wire strings.Builder
	check(WriteJSON(&wire, ops.Difference{To: sync.Revision{Path: "plan.md"}}, ""))
	if !strings.HasPrefix(wire.String(), `{"to":`) {
		t.Errorf("wrote %s", &wire)
	}
}

func TestOnlyAnAnswerThatIsCutShortIsLost(t *testing.T) {
	const progress = `{"progress":{"done":1}}` + "\n"
	for answer, lost := range map[string]bool{
		``:                                   true,
		progress:                             true,
		progress + `{"result":{"no`:          true,
		progress + `{"result":{"notes":""}}`: false,
		`{"result":{"last_sync":"soon"}}`:    false,
	} {
		_, err := readReplies[ops.Status](t.Context(), strings.NewReader(answer))
		if err == nil || errors.Is(err, errLost) != lost {
			t.Errorf("%q gave %v", answer, err)
		}
	}
}

func TestAnOrdinaryHTTPClientCanUseTheSocket(t *testing.T) {
	h := holdAs(t, newClient(t), RoleDetached) // which, unlike a mount or a watcher, has nothing to unmount
	client := http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, h.settings.State) },
	}}
	defer client.CloseIdleConnections()
	for _, c := range []struct {
		route, body string
		status      int
		want        string
	}{
		{"/v1/status", ``, 200, `"conflicts":[]`},
		{"/v1/read", `{"path": "plan.md"}`, 200, `"body":"IyBQbGFuCg=="`},
		{"/v1/read", `{"path": "gone.md"}`, 200, `{"error":{"kind":"not_found"`},
		{"/v1/resolve", `{"all": true, "choice": "newest"}`, 200, `"kind":"invalid"`},
		{"/v1/unmount", ``, 200, `"kind":"not_mounted"`},
		{"/v1/gc", `{"dryrun": true}`, 400, `dryrun`},
		{"/v1/gc", `{} {"dry_run": true}`, 400, `more after`},
		{"/v1/read", "{\"path\": \"caf\xe9.md\"}", 400, `not UTF-8`},
		{"/v1/read", `{"path": "` + strings.Repeat("a", maxRequest) + `"}`, 400, `too large`},
		{"/v2/status", ``, 404, `"hint":`},
	} {
		response, err := client.Post("http://ohmem"+c.route, "application/json", strings.NewReader(c.body))
		check(err)
		answer := must(io.ReadAll(response.Body))
		response.Body.Close()
		if response.StatusCode != c.status || !bytes.Contains(answer, []byte(c.want)) {
			t.Errorf("%s answered %s %s", c.route, response.Status, answer)
		}
	}
}

func TestTheSocketIsItsOwnersAlone(t *testing.T) {
	state := t.TempDir()
	check(os.Chmod(state, 0o777))
	defer must(listen(state)).Close()
	for _, path := range []string{state, filepath.Join(state, socketName)} {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestTheLogIsBoundedAndKeepsTheNewest(t *testing.T) {
	log := boundedLog{filepath.Join(t.TempDir(), logName)}
	for i := range byte(50) {
		must(log.Write(bytes.Repeat([]byte{i}, maxLogSize/10)))
	}
	files := must(filepath.Glob(log.path + "*"))
	for _, file := range files {
		if size := must(os.Stat(file)).Size(); size > maxLogSize || len(files) != 2 {
			t.Errorf("%s has %d bytes, among %d files", file, size, len(files))
		}
	}
	if newest := must(os.ReadFile(log.path)); newest[len(newest)-1] != 49 {
		t.Error("the newest record is missing")
	}
}

func TestTheDocsHaveEveryRoute(t *testing.T) {
	docs := string(must(os.ReadFile("../../../docs/maintainers/socket.md")))
	for _, r := range routes {
		if !strings.Contains(docs, "`"+r.path()+"`") {
			t.Errorf("%s is not documented", r.path())
		}
	}
}
