package plugin

import "slices"

// withActions returns a copy of the view in which each action has been through change. It is a copy
// because a plugin may use the same descriptors for every request.
//
// An editor's actions are left out. Their handlers check the revision that was edited, and hand the
// text back, which a refusal by the host could not do.
func (v View) withActions(change func(Action) Action) View {
	v.Blocks = mapped(v.Blocks, func(b Block) Block { return b.withActions(change) })
	return v
}

func (b Block) withActions(change func(Action) Action) Block {
	cell := func(c Cell) Cell {
		c.Actions = mapped(c.Actions, change)
		return c
	}
	b.Actions = mapped(b.Actions, change)
	b.Field = altered(b.Field, func(f *Field) { f.Submit = change(f.Submit) })
	b.Status = altered(b.Status, func(s *Status) {
		s.Facts = mapped(s.Facts, func(f Fact) Fact { return Fact{f.Label, cell(f.Value)} })
	})
	b.Table = altered(b.Table, func(t *Table) {
		t.Rows = mapped(t.Rows, func(row []Cell) []Cell { return mapped(row, cell) })
	})
	b.Listing = altered(b.Listing, func(l *Listing) {
		l.Runs = mapped(l.Runs, func(r Run) Run { return Run{cell(r.Label), r.First, r.Lines} })
	})
	return b
}

func mapped[T any](all []T, change func(T) T) []T {
	all = slices.Clone(all)
	for i, one := range all {
		all[i] = change(one)
	}
	return all
}

// altered returns a changed copy of a descriptor, or nil if there is none.
func altered[T any](descriptor *T, change func(*T)) *T {
	if descriptor == nil {
		return nil
	}
	descriptor = new(*descriptor)
	change(descriptor)
	return descriptor
}
