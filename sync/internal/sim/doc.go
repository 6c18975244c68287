// Package sim is a deterministic simulation of several machines that share a store. It has only tests.
//
// The replica, engine and settle code is the real one. The clock, ids, folders, caches and store are
// in memory, and everything happens in the order that a script gives. A seed generates a script, and
// a script that fails is shrunk until no step can be left out.
//
// A witness judges each run by what users did and saw. It never asks a replica about its history.
//
//	OHMEM_SEEDS=200000 go test ./sync/internal/sim -run Simulation   # many seeds
//	OHMEM_SEED=17 go test ./sync/internal/sim -run Simulation -v     # one, with its trace
//
// The scripts in testdata each failed once, and say why. To show that the witness can object,
// mutant_test.go removes the protocol's rules one at a time and requires a failure for each.
package sim
