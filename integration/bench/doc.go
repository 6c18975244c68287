// Package bench times the built binary beside the tools that people would otherwise use, and prints
// one table. `make bench` runs it all, and `make bench ONLY=REGEXP` the benchmarks that match.
//
// The notes are those that $OHMEM_NOTES names, or else generated. OHMEM_BENCH_SHRINK=N divides every
// size by N, to try the benchmarks out. A missed target is printed, and is never a failure.
package bench
