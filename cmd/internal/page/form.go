package page

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// A form is what the browser sent. The templates name its fields.
type form struct {
	nonce  string        // differs for each form that was rendered
	back   plugin.Target // the view that it stood in
	cancel plugin.Target // where its Cancel leads
	action string
	params plugin.Params // with what was typed or ticked
	typed  string        // which of params was typed, if any

	origin *unsaved.Origin // of an editor whose text is kept
	fresh  string          // the digest of the text that such an editor has when there is no draft
	turn   int             // grows with each change to its text
}

func readForm(r *http.Request) (form, error) {
	if err := parseForm(r); err != nil {
		return form{}, err
	}
	fields := r.PostForm
	f := form{nonce: fields.Get("_nonce"), action: r.PathValue("action"), fresh: fields.Get("_fresh")}
	f.back = plugin.Target{Page: r.PathValue("page"), Params: targetOf(fields.Get("_back")).Params}
	f.cancel = targetOf(cmp.Or(fields.Get("_cancel"), f.back.Ref()))
	f.params, f.typed = readParams(r.URL.Query(), fields)
	f.turn, _ = strconv.Atoi(fields.Get("_turn")) // only the script counts
	if err := json.Unmarshal([]byte(cmp.Or(fields.Get("_origin"), "null")), &f.origin); err != nil {
		return form{}, unreadable(err)
	}
	return f, nil
}

func parseForm(r *http.Request) error {
	whole := r.Body
	r.Body = http.MaxBytesReader(nil, whole, plugin.MaxRequest)
	err := r.ParseForm()
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		_, _ = io.Copy(io.Discard, whole) // a browser that is cut off shows an error of its own instead of ours
		message := fmt.Sprintf("this text is too long to send: the limit is %d MiB", plugin.MaxRequest>>20)
		return &plugin.Error{Status: http.StatusRequestEntityTooLarge, Message: message, Next: "shorten it, or split it into several notes"}
	} else if err != nil {
		return unreadable(err)
	}
	return nil
}

func unreadable(err error) error {
	return &plugin.Error{Status: http.StatusBadRequest, Message: "cannot read the form: " + err.Error()}
}

// readParams returns an action's parameters, and the name of the one that was typed. Those that the
// plugin gave travel in the query, where a browser leaves line ends alone.
func readParams(query, fields url.Values) (params plugin.Params, typed string) {
	params = plugin.ParamsOf(query)
	if fields.Has("_items") {
		params[plugin.ItemsParam] = ticked(fields)
	}
	switch box := cmp.Or(fields.Get("_box"), plugin.TextParam); {
	case fields.Has(box):
		typed = plugin.TextParam
		params[typed] = strings.ReplaceAll(fields.Get(box), "\r\n", "\n")
	case fields.Has(plugin.ValueParam):
		typed = plugin.ValueParam
		params[typed] = fields.Get(typed)
	}
	return params, typed
}

// ticked returns an action's items without those whose box was unticked.
func ticked(fields url.Values) string {
	unticked := map[string]bool{}
	for item := range strings.FieldsSeq(fields.Get("_boxes")) {
		unticked[item] = true
	}
	for _, item := range fields["_ticked"] {
		delete(unticked, item)
	}
	items := slices.DeleteFunc(strings.Fields(fields.Get("_items")), func(item string) bool { return unticked[item] })
	return strings.Join(items, " ")
}

// targetOf is the inverse of Target.Ref. What does not parse only changes where the browser goes next.
func targetOf(ref string) plugin.Target {
	page, query, _ := strings.Cut(ref, "?")
	page, _ = url.PathUnescape(page)
	fields, _ := url.ParseQuery(query)
	return plugin.Target{Page: page, Params: plugin.ParamsOf(fields)}
}

func (f form) text() string { return f.params[plugin.TextParam] }

// click is the same for two requests only if the second repeats the first.
func (f form) click() string {
	return f.nonce + digest(plugin.Target{Page: f.action, Params: f.params}.Ref())
}

// retry is the form's action as it was before anything was typed.
func (f form) retry() plugin.Action {
	return plugin.Action{Label: "Try again", Name: f.action, Params: f.params.Without(f.typed)}
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return fmt.Sprintf("%x", sum[:16])
}
