package sync

// KeepPlaceholder says whether, until the vault is closed, an empty MEMORY.md is to stand wherever there is
// no such note. That keeps Claude Code from making one up. Saying no removes the file if it is still empty.
//
// Whoever made it, an empty MEMORY.md that is not yet a note is neither recorded nor synced, and gives way
// to one that arrives.
func (v *Vault) KeepPlaceholder(keep bool) error { return v.replica.KeepPlaceholder(keep) }
