package plugin

import (
	"maps"
	"time"
)

// Params select a view or are the arguments of an action.
type Params map[string]string

// A View describes what to show. Every string in it is plain text, except
// Document.Markdown, and the renderer decides how it looks.
type View struct {
	Title    string  `json:"title"`
	Subtitle string  `json:"subtitle,omitempty"`
	Menu     []Link  `json:"menu,omitempty"` // the page's main views
	Blocks   []Block `json:"blocks"`
	// At is the view's proper address, if that is not the one that was asked for. A client that keeps
	// addresses goes there, so that going back to an editor gives the revision that was being edited.
	At *Target `json:"at,omitempty"`
	// Still says that the view is for making a decision, so a client must not replace it with a newer one unasked.
	Still bool `json:"still,omitempty"`
}

// A Block has an optional heading and text, and then whichever descriptors are set, in this order.
type Block struct {
	Heading  string    `json:"heading,omitempty"`
	Text     string    `json:"text,omitempty"`
	Status   *Status   `json:"status,omitempty"`
	Switch   *Switch   `json:"switch,omitempty"`
	Actions  []Action  `json:"actions,omitempty"`
	Links    []Link    `json:"links,omitempty"`
	Search   *Search   `json:"search,omitempty"`
	Field    *Field    `json:"field,omitempty"`
	Table    *Table    `json:"table,omitempty"`
	Diff     *Diff     `json:"diff,omitempty"`
	Document *Document `json:"document,omitempty"`
	Listing  *Listing  `json:"listing,omitempty"`
	Editor   *Editor   `json:"editor,omitempty"`
}

// A Tone says how something should strike the reader. The zero value is neutral.
type Tone string

// The tones.
const (
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// A Target names a view. It cannot name anything outside the host.
type Target struct {
	Page   string `json:"page"`
	Params Params `json:"params,omitempty"`
}

// With returns a copy of the target with one parameter set.
func (t Target) With(name, value string) Target {
	params := Params{}
	maps.Copy(params, t.Params)
	params[name] = value
	return Target{t.Page, params}
}

// A Link leads to a view. It is not shown while the target's plugin is off.
type Link struct {
	Label   string `json:"label"`
	To      Target `json:"to"`
	Count   int    `json:"count,omitempty"` // things that wait there
	Current bool   `json:"current,omitempty"`
}

// A Status is a state in a few words, with the figures behind it.
type Status struct {
	Label  string `json:"label"`
	Tone   Tone   `json:"tone,omitempty"`
	Detail string `json:"detail,omitempty"`
	Hint   string `json:"hint,omitempty"`
	Facts  []Fact `json:"facts,omitempty"`
}

// A Fact is a labelled value.
type Fact struct {
	Label string `json:"label"`
	Value Cell   `json:"value"`
}

// A Switch calls its action with "on" set to "true" or "false".
type Switch struct {
	Label  string `json:"label"`
	On     bool   `json:"on"`
	Action string `json:"action"`
}

// An Action is a button that calls the page's handler of that name.
type Action struct {
	Label    string `json:"label"`
	Name     string `json:"name"`
	Params   Params `json:"params,omitempty"`
	Primary  bool   `json:"primary,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	Confirm  string `json:"confirm,omitempty"` // asked first, for what cannot be undone
}

// A Search leads to its target with "q" set to what was typed.
type Search struct {
	Label string `json:"label"`
	Query string `json:"query,omitempty"`
	To    Target `json:"to"`
}

// A Field is one line to fill in. It calls Submit with "value" set to what it holds.
type Field struct {
	Label  string `json:"label"`
	Value  string `json:"value,omitempty"`
	Submit Action `json:"submit"`
	Cancel Target `json:"cancel"`
}

// A Table has as many cells in each row as it has columns.
type Table struct {
	Columns []string `json:"columns"`
	Rows    [][]Cell `json:"rows"`
	Empty   string   `json:"empty,omitempty"` // shown instead when there are no rows
}

// A Cell shows whichever of its fields are set.
type Cell struct {
	Text    string    `json:"text,omitempty"`
	To      *Target   `json:"to,omitempty"` // makes Text a link
	Time    time.Time `json:"time,omitzero"`
	Tags    []Tag     `json:"tags,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Actions []Action  `json:"actions,omitempty"`

	// Item gives the cell a box, which starts ticked. An action of the cell's block whose "items" has
	// this among its words is called without it if the box is unticked.
	Item string `json:"item,omitempty"`
	// TextParts and DetailParts are Text and Detail in pieces, if a search found something in them.
	TextParts   []Part `json:"text_parts,omitempty"`
	DetailParts []Part `json:"detail_parts,omitempty"`
	// Removed and Added are lines that a change took out and put in.
	Removed []string `json:"removed,omitempty"`
	Added   []string `json:"added,omitempty"`
}

// A Part is a piece of a text.
type Part struct {
	Text  string `json:"text"`
	Found bool   `json:"found,omitempty"`
}

// A Tag is a word or two that marks a cell.
type Tag struct {
	Label string `json:"label"`
	Tone  Tone   `json:"tone,omitempty"`
}

// A Diff is two texts to compare side by side.
type Diff struct {
	Left  Side `json:"left"`
	Right Side `json:"right"`
	Peers bool `json:"peers,omitempty"` // two rivals, rather than before and after
}

// A Side is one text of a Diff.
type Side struct {
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
	Text   string `json:"text"`
}

// A Document is Markdown to render.
type Document struct {
	Markdown    string `json:"markdown"`
	FrontMatter string `json:"front_matter,omitempty"`
	// Path is where the document lies. A relative link in it leads to Links
	// with "path" set to the place that it names, and a [[wiki link]] with "name"
	// set. Either also sets "from" to Path.
	Path  string  `json:"path,omitempty"`
	Links *Target `json:"links,omitempty"`
}

// A Listing is a text's numbered lines, in runs that each have a label.
type Listing struct {
	Runs []Run `json:"runs"`
}

// A Run is some lines that follow each other.
type Run struct {
	Label Cell     `json:"label"`
	First int      `json:"first"` // the number of its first line
	Lines []string `json:"lines"`
}

// An Editor calls Save with "text" set to what it holds, lines ending in LF.
type Editor struct {
	Label  string `json:"label"`
	Text   string `json:"text"`
	Save   Action `json:"save"`
	Cancel Target `json:"cancel"`

	Others []Action `json:"others,omitempty"` // other ways to save, which are given the text too
	// Subject names what is being edited. A client may keep what was typed under it until that is saved.
	Subject string `json:"subject,omitempty"`
}

// An Outcome says how an action went and what to show next: View if it is
// set, else Next, else the view that the action came from.
type Outcome struct {
	Message string  `json:"message,omitempty"`
	Hint    string  `json:"hint,omitempty"`
	Tone    Tone    `json:"tone,omitempty"`
	Next    *Target `json:"next,omitempty"`
	View    *View   `json:"view,omitempty"`
}
