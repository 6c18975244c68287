package sync

import "ohmem/sync/internal/engine"

// A PinGuide knows the commands that change a vault's settings.
type PinGuide interface {
	// WaysOut returns the hint for notes that are kept from going to another place than their pin. Where
	// the user, the store or the project differs, now has the pin's Key and Destination.
	WaysOut(pinned, now Pin) string
}

func waysOut(guide PinGuide) func(pinned, now engine.Pin) string {
	if guide == nil {
		return nil
	}
	return func(pinned, now engine.Pin) string { return guide.WaysOut(Pin(pinned), Pin(now)) }
}

// KeyFingerprint returns what a [Pin] records of r's encryption key, or "" if r has none. It is safe to show.
func (r Remote) KeyFingerprint() (string, error) { return r.keyID() }
