// Package install tests ohmem as it is shipped: installed outside the checkout, and used by someone
// who is not root. `make test-install` runs it.
package install
