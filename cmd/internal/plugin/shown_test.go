package plugin

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"testing"
)

// offering serves one view, which the test can replace, and records the calls of its action "do".
type offering struct {
	*Client
	view  View
	err   error
	calls []Params
}

func offer(blocks ...Block) *offering {
	o := &offering{view: View{Blocks: blocks}}
	page := Page{ID: "p", Actions: map[string]Handler{"do": func(_ context.Context, p Params) (Outcome, error) {
		o.calls = append(o.calls, p)
		return Outcome{View: &o.view}, nil
	}}}
	page.View = func(_ context.Context, p Params) (View, error) {
		if p["q"] != "a&b" {
			return View{}, nil
		}
		return o.view, o.err
	}
	host := NewHost([]Plugin{{Pages: []Page{page}}}, func(string) (bool, error) { return true, nil })
	o.Client = NewClient(direct{host.Handler()})
	return o
}

const stamp = "q=a%26b"

func TestEveryActionButAnEditorsIsStamped(t *testing.T) {
	do := Action{Name: "do", Params: Params{"n": "1"}}
	cell := Cell{Actions: []Action{do}}
	o := offer(Block{
		Actions: []Action{do}, Field: &Field{Submit: do}, Status: &Status{Facts: []Fact{{Value: cell}}},
		Table: &Table{Rows: [][]Cell{{cell}}}, Listing: &Listing{Runs: []Run{{Label: cell}}}, Editor: &Editor{Save: do, Others: []Action{do}},
	})
	v, err := o.View(t.Context(), Target{"p", Params{"q": "a&b"}})
	if err != nil {
		t.Fatal(err)
	}
	b := v.Blocks[0]
	for i, a := range []Action{b.Actions[0], b.Field.Submit, b.Status.Facts[0].Value.Actions[0], b.Table.Rows[0][0].Actions[0], b.Listing.Runs[0].Label.Actions[0]} {
		if !maps.Equal(a.Params, Params{"n": "1", ViewParam: stamp}) {
			t.Errorf("action %d has %v", i, a.Params)
		}
	}
	out, err := o.Act(t.Context(), "p", "do", b.Actions[0].Params)
	if err != nil || out.View == nil {
		t.Fatal(out, err)
	}
	own := out.View.Blocks[0]
	for i, p := range []Params{b.Editor.Save.Params, b.Editor.Others[0].Params, own.Actions[0].Params, own.Table.Rows[0][0].Actions[0].Params, o.calls[0]} {
		if !maps.Equal(p, Params{"n": "1"}) {
			t.Errorf("case %d has %v", i, p)
		}
	}
}

func TestAnActionAppliesToWhatWasShown(t *testing.T) {
	do := func(p Params) Action { return Action{Name: "do", Params: p} }
	for name, c := range map[string]struct {
		offered Action
		asked   Params
		refusal Outcome
	}{
		"the same":         {do(Params{"n": "1"}), Params{"n": "1"}, Outcome{}},
		"no parameters":    {do(nil), nil, Outcome{}},
		"a typed value":    {do(nil), Params{"value": "x"}, Outcome{}},
		"fewer items":      {do(Params{"items": "c b a"}), Params{"items": "a c"}, Outcome{}},
		"a fixed value":    {do(Params{"value": "y"}), Params{"value": "x"}, changed},
		"another revision": {do(Params{"n": "2"}), Params{"n": "1"}, changed},
		"one more":         {do(nil), Params{"n": ""}, changed},
		"one less":         {do(Params{"n": "1"}), nil, changed},
		"another name":     {Action{Name: "other"}, nil, changed},
		"disabled":         {Action{Name: "do", Disabled: true}, nil, changed},
		"an item has gone": {do(Params{"items": "ab c"}), Params{"items": "a c"}, changed},
		"items left out":   {do(Params{"items": "a"}), nil, changed},
		"items not listed": {do(nil), Params{"items": "a"}, changed},
		"nothing ticked":   {do(Params{"items": "a"}), Params{"items": " "}, nothingTicked},
	} {
		o := offer(Block{Actions: []Action{c.offered}})
		out, err := o.Act(t.Context(), "p", "do", c.asked.with(ViewParam, stamp))
		if ran := len(o.calls) == 1 && maps.Equal(o.calls[0], c.asked); err != nil || out.Message != c.refusal.Message || ran != (c.refusal == Outcome{}) {
			t.Errorf("%s: got %q, %v and the calls %v", name, out.Message, err, o.calls)
		}
	}
}

func TestAViewThatFailsOffersNothing(t *testing.T) {
	o := offer(Block{Actions: []Action{{Name: "do"}}})
	o.err = fs.ErrNotExist
	if out, err := o.Act(t.Context(), "p", "do", Params{ViewParam: stamp}); err != nil || out != changed {
		t.Errorf("a view that has gone: %v, %v", out, err)
	}
	o.err = errors.New("the disk is full")
	if _, err := o.Act(t.Context(), "p", "do", Params{ViewParam: stamp}); err == nil || len(o.calls) > 0 {
		t.Errorf("a view that failed: %v, and the calls %v", err, o.calls)
	}
	if _, err := o.Act(t.Context(), "p", "do", nil); err != nil || len(o.calls) != 1 {
		t.Errorf("a call that names no view: %v, and the calls %v", err, o.calls)
	}
}
