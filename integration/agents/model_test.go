//go:build linux

package agents

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// An api is the part of a provider's protocol that an agent needs for a turn.
type api struct {
	route string // a pattern of [http.ServeMux]
	// parse returns what the latest tool call gave, and whether a request offers tools. One that does
	// not is beside the conversation, such as for a title.
	parse func(request []byte) (result string, offersTools bool)
	// reply returns the events that make a call, or for the zero call end the turn. id is new each time.
	reply func(id int64, c call) []event
}

// An event is a server-sent one.
type event struct{ name, data string }

// typed makes an event whose data is a JSON object with its name as the type.
func typed(name, fields string) event {
	return event{name, fmt.Sprintf(`{"type":%q,%s}`, name, fields)}
}

// A turn is a running agent whose model is the test. Between calls the agent waits for the model's
// answer, so the test decides exactly what happens in between.
type turn struct {
	opening  string // the first request, whole
	requests chan request
	calls    chan call
	ended    chan struct{}
	process  *os.Process
	output   string // the file that has what the agent printed
}

type request struct{ body, result string }

// startTurn starts the agent with the use of its own tools, and waits for its first request.
func startTurn(t *testing.T, a agent, m *rig.Machine, args ...string) *turn {
	t.Helper()
	u, cmd := prepare(t, a, m, slices.Concat(a.oneTurn, a.lenient, args)...)
	u.launch(t, cmd)
	u.opening = u.next(t).body
	return u
}

// prepare starts the model and writes the user's own settings.
func prepare(t *testing.T, a agent, m *rig.Machine, args ...string) (*turn, *exec.Cmd) {
	t.Helper()
	u := &turn{requests: make(chan request), calls: make(chan call), ended: make(chan struct{}), output: filepath.Join(t.TempDir(), "output")}
	mux := http.NewServeMux()
	mux.Handle(a.api.route, u.model(a.api))
	mux.HandleFunc("POST /v1beta/models/", summarizeForGemini)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return u, a.command(t, m, server.URL, args...)
}

// launch starts the agent in a Unix session of its own.
func (u *turn) launch(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	output, err := os.Create(u.output)
	rig.Check(t, err)
	defer output.Close()
	cmd.Stderr, cmd.SysProcAttr = output, &syscall.SysProcAttr{Setsid: true}
	if cmd.Stdout == nil {
		cmd.Stdout = output
	}
	rig.Check(t, cmd.Start())
	u.process = cmd.Process
	go func() {
		_ = cmd.Wait() // what counts is whether it made its requests
		close(u.ended)
	}()
}

// lastID spans turns, since a resumed conversation has the earlier ids in it.
var lastID atomic.Int64

func (u *turn) model(a api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		var c call
		if result, offersTools := a.parse(body); offersTools {
			c = u.ask(request{string(body), result})
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, e := range a.reply(lastID.Add(1), c) {
			if e.name != "" {
				fmt.Fprintf(w, "event: %s\n", e.name)
			}
			fmt.Fprintf(w, "data: %s\n\n", e.data)
		}
	}
}

// ask hands a request to the test, and waits for its answer.
func (u *turn) ask(r request) (c call) {
	select {
	case u.requests <- r:
	case <-u.ended:
	}
	select {
	case c = <-u.calls:
	case <-u.ended:
	}
	return c
}

var thinking = flag.Duration("think", 0, "how long the model takes over each call; a real one takes seconds")

// do has the agent use a tool, and returns what it then tells the model.
func (u *turn) do(t *testing.T, c call) string {
	t.Helper()
	time.Sleep(*thinking)
	u.answer(t, c)
	result := u.next(t).result
	t.Logf("%s %s\n\t%.600s", c.tool, inJSON(c.args), result)
	return result
}

// end lets the agent finish its turn and exit.
func (u *turn) end(t *testing.T) {
	t.Helper()
	u.answer(t, call{})
	select {
	case <-u.ended:
	case <-time.After(agentPatience):
		u.fail(t, "does not exit")
	}
}

// agentPatience allows for the start of a large program on a busy machine.
const agentPatience = 2 * rig.Patience

func (u *turn) answer(t *testing.T, c call) {
	t.Helper()
	select {
	case u.calls <- c:
	case <-u.ended:
		u.fail(t, "has ended")
	}
}

func (u *turn) next(t *testing.T) (r request) {
	t.Helper()
	select {
	case r = <-u.requests:
	case <-u.ended:
		u.fail(t, "has ended")
	case <-time.After(agentPatience):
		u.fail(t, "does not ask the model")
	}
	return r
}

func (u *turn) fail(t *testing.T, what string) {
	t.Helper()
	_ = u.process.Kill() // so that the remaining subtests do not each wait for it
	output, _ := os.ReadFile(u.output)
	t.Fatalf("the agent %s, and printed:\n%s", what, strings.TrimSpace(string(output)))
}
