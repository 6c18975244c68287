package store

// A Watch tells of swaps sooner than the next poll would find them. It is only a hint: it may miss
// a swap, or tell of one that did not happen. None of its methods waits for the store.
type Watch interface {
	// Swapped signals that the manifest is worth reading.
	Swapped() <-chan struct{}

	// Renew starts to watch the project where it is now, if it exists. Call it whenever the store has
	// answered, because the project may have been made, or removed and made again.
	Renew()

	// Close ends the watch.
	Close()
}
