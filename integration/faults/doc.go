// Package faults tests the built binary while things go wrong: killed processes, a failing network,
// full disks, damaged caches, crowds of writers, hostile stores and other users.
//
// OHMEM_KILLS and OHMEM_SAVES lengthen the two tests that can run as a soak, and OHMEM_SEED chooses
// another schedule of faults.
package faults
