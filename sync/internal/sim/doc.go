// Package sim is a deterministic simulation of several machines that share a store. It has only tests.
//
// The replica, engine and settle code is the real one. The clock, ids, folders, caches and store are
// in memory, and everything happens in the order that a script gives. A seed generates a script, and
// a script that fails is shrunk until no step can be left out.
//
// A witness judges each run by what users did and saw. It never asks a replica about its history.
// Each case that it excuses has a comment that begins with "Limit:". Words in quotation marks there are
// from docs/guarantees.md or docs/sync.md.
//
// It has four notes and one request at a time, so it never sees a wipe of ten notes or a search of more
// than eight. FUSE, badger, git and the polling loop are left to the tests in integration.
//
//	OHMEM_SEEDS=200000 go test ./sync/internal/sim -run Simulation   # many seeds
//	OHMEM_SEED=17 go test ./sync/internal/sim -run Simulation -v     # one, with its trace
//
// The scripts in testdata each failed once, and say why. To show that the witness can object,
// mutant_test.go removes the protocol's rules one at a time and requires a failure for each.
// A comment that begins with "Rule:" marks each statement that it removes.
package sim
