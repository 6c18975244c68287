package note

import "ohmem/sync"

// Masked returns a note's text with its credentials masked, for whatever quotes a part of it unasked.
// It is never to be edited and saved.
func Masked(body []byte) string { return sync.Mask(Decode(body).String) }

// HasCredential reports whether Masked hides anything.
func HasCredential(body []byte) bool { return Masked(body) != Decode(body).String }
