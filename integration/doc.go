// Package integration tests the built binary on real mounts, with real editors and stores. This
// package covers everyday use: saving, disagreeing, and agents that write at once.
package integration
