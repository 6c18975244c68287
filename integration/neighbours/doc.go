// Package neighbours tests the built binary beside what else a machine runs: git, other users,
// containers, unusual file systems, and stores and networks that fail for a while.
package neighbours
