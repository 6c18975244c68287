package ops

import (
	"slices"

	"ohmem/sync"
)

// Group sorts items into those that share a key, and otherwise keeps their order.
func Group[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	var keys []K
	for _, item := range items {
		i := slices.Index(keys, key(item))
		if i < 0 {
			i, keys, groups = len(keys), append(keys, key(item)), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// ByReason groups held notes, so that a thousand with one reason do not hide the one with another.
func ByReason(held []sync.Held) [][]sync.Held {
	return Group(held, func(h sync.Held) sync.HoldReason { return h.Reason })
}
