package replica

// KeepPlaceholder says whether an empty MEMORY.md is to stand wherever there is no such note.
func (r *Replica) KeepPlaceholder(keep bool) error {
	return r.update(func() error { return r.tree.KeepPlaceholder(keep) })
}

// renewPlaceholder is called under the mutex, after whatever may have removed a note.
func (c *core) renewPlaceholder() {
	_ = c.tree.RenewPlaceholder() // the next call tries again, and a directory that refuses it refuses Claude Code too
}
