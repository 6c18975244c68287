package page

import (
	"net/url"
	"strconv"
	"strings"

	"ohmem/cmd/internal/plugin"
)

// A button is an action as it is drawn.
type button struct {
	plugin.Action
	Address   string
	Form      string // the id of its form, if it does not stand inside that
	AccessKey string
}

// HasItems reports whether the action applies to a list.
func (b button) HasItems() bool {
	_, listed := b.Params[plugin.ItemsParam]
	return listed
}

// Items returns that list.
func (b button) Items() string { return b.Params[plugin.ItemsParam] }

// In returns the button as part of a form that stands elsewhere.
func (b button) In(form string) button {
	b.Form = form
	return b
}

// Main returns the button as the one that its form is for.
func (b button) Main() button {
	b.Primary, b.AccessKey = true, "s"
	return b
}

// Other returns the button as one that stands beside the main one.
func (b button) Other() button {
	b.Primary = false
	return b
}

// button leaves an action's items out of its address, which would be too long for thousands of them.
func (sc screen) button(a plugin.Action) button {
	return button{Action: a, Address: sc.post(plugin.Target{Page: a.Name, Params: a.Params.Without(plugin.ItemsParam)}.Ref())}
}

func (sc screen) post(ref string) string { return sc.Root + url.PathEscape(sc.Here.Page) + "/" + ref }

func flip(s plugin.Switch) plugin.Action {
	return plugin.Action{Name: s.Action, Params: plugin.Params{"on": strconv.FormatBool(!s.On)}}
}

// A checklist is the form to which the boxes of the block being drawn belong. It cannot enclose them,
// since their rows may have forms of their own.
type checklist struct {
	blocks int
	Boxes  string // the items that have a box, separated by spaces
}

// Begin moves on to the next block.
func (c *checklist) Begin(b plugin.Block) *checklist {
	var items []string
	for _, cell := range cells(b) {
		if cell.Item != "" {
			items = append(items, cell.Item)
		}
	}
	c.blocks, c.Boxes = c.blocks+1, strings.Join(items, " ")
	return c
}

// ID is the form's id.
func (c *checklist) ID() string { return "_list" + strconv.Itoa(c.blocks) }

func cells(b plugin.Block) (all []plugin.Cell) {
	if b.Status != nil {
		for _, fact := range b.Status.Facts {
			all = append(all, fact.Value)
		}
	}
	if b.Table != nil {
		for _, row := range b.Table.Rows {
			all = append(all, row...)
		}
	}
	if b.Listing != nil {
		for _, run := range b.Listing.Runs {
			all = append(all, run.Label)
		}
	}
	return all
}
