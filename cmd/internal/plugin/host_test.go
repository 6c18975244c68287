package plugin

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func example(id string) Plugin {
	return Plugin{
		ID: id,
		Tools: []Tool{{Name: id, Description: "echoes", InputSchema: []byte(`{"type":"object"}`), Call: func(_ context.Context, c Call) (string, error) {
			if c.Caller == "" {
				return "", &Error{Message: "who is it", Next: "say so"}
			}
			return c.Caller + string(c.Arguments), nil
		}}},
		Sections: []Section{{ID: id, Render: func(context.Context) (string, error) { return id + "\n", nil }}},
		Pages: []Page{{
			ID: id, Title: "Page",
			View: func(_ context.Context, p Params) (View, error) {
				return View{Title: p["q"], Blocks: []Block{{Text: "t"}}}, nil
			},
			Actions: map[string]Handler{"say": func(_ context.Context, p Params) (Outcome, error) { return Outcome{Message: p["q"]}, nil }},
		}},
	}
}

func TestTheAPIOnTheWire(t *testing.T) {
	host := NewHost([]Plugin{example("a"), example("b")}, func(id string) (bool, error) { return id == "a", nil })
	for _, c := range []struct {
		request, body string
		status        int
		want          string
	}{
		{"GET v1/tools", "", 200, `[{"name":"a","description":"echoes","input_schema":{"type":"object"}}]`},
		{"POST v1/tools/a", `{"arguments":[1],"caller":"me"}`, 200, `{"text":"me[1]","is_error":false}`},
		{"POST v1/tools/a", "", 200, `{"text":"who is it\nhint: say so","is_error":true}`},
		{"GET v1/prompt", "", 200, `[{"id":"a","text":"a\n"}]`},
		{"GET v1/pages", "", 200, `[{"id":"a","title":"Page"}]`},
		{"GET v1/pages/a?q=x", "", 200, `{"title":"x","blocks":[{"text":"t"}]}`},
		{"POST v1/pages/a/say", `{"q":"x"}`, 200, `{"message":"x"}`},
		{"POST v1/tools/b", "{}", 404, `{"error":"tool \"b\" is not available: the b plugin is switched off in plugins.json"}`},
		{"POST v1/pages/b/say", "{}", 404, `{"error":"page \"b\" is not available: the b plugin is switched off in plugins.json"}`},
		{"POST v1/tools/c", "{}", 404, `{"error":"there is no tool \"c\""}`},
		{"POST v1/pages/a/shout", "{}", 404, `{"error":"page \"a\" has no action \"shout\""}`},
		{"POST v1/tools/a", "{", 400, `{"error":"cannot read the request: unexpected EOF"}`},
		{"POST v1/tools/a", strings.Repeat(" ", MaxRequest+1), 400, `{"error":"the request is too long: the limit is 8 MiB"}`},
		{"GET v2/tools", "", 404, `{"error":"there is no route GET /plugins/v2/tools: this host serves /plugins/v1/"}`},
	} {
		method, route, _ := strings.Cut(c.request, " ")
		w := httptest.NewRecorder()
		host.Handler().ServeHTTP(w, httptest.NewRequest(method, Prefix+route, strings.NewReader(c.body)))
		if got := strings.TrimSpace(w.Body.String()); w.Code != c.status || got != c.want {
			t.Errorf("%s: got %d %s, want %d %s", c.request, w.Code, got, c.status, c.want)
		}
	}
}

type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	return w.Result(), nil
}

func TestTheClientCarriesParametersAndErrors(t *testing.T) {
	var broken error
	host := NewHost([]Plugin{example("a"), example("b")}, func(string) (bool, error) { return true, broken })
	client, ctx := NewClient(direct{host.Handler()}), t.Context()
	const odd = "a&b=c/?#\r\n é?"
	if v, err := client.View(ctx, Target{Page: "b"}.With("q", odd)); err != nil || v.Title != odd {
		t.Errorf("view: %q, %v", v.Title, err)
	}
	if text, err := client.Prompt(ctx); err != nil || text != "a\n\nb\n" {
		t.Errorf("prompt: %q, %v", text, err)
	}
	if _, err := client.Act(ctx, "c", "say", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("unknown page: %v", err)
	}
	broken = &Error{Message: "line 3", Next: "fix it"}
	if _, err := client.Tools(ctx); err == nil || Refusal(err).Text != "line 3\nhint: fix it" {
		t.Errorf("an unreadable switch: %v", err)
	}
}

func TestAServiceFollowsItsSwitch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var position atomic.Value
		var running atomic.Int32
		position.Store("off")
		service := Service{Run: func(ctx context.Context) {
			running.Add(1)
			defer running.Add(-1)
			<-ctx.Done()
		}}
		host := NewHost([]Plugin{{Services: []Service{service}}}, func(string) (bool, error) {
			if position.Load() == "unreadable" {
				return true, errors.New("line 1")
			}
			return position.Load() == "on", nil
		})
		go host.Run(t.Context()) // the bubble fails if this outlives the context
		for _, to := range []string{"off", "on", "on", "off", "on", "unreadable", "on"} {
			position.Store(to)
			time.Sleep(2 * switchPoll)
			if got, want := running.Load(), map[string]int32{"on": 1}[to]; got != want {
				t.Errorf("%s: %d running", to, got)
			}
		}
	})
}
