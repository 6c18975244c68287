//go:build !race

package sim

const usualSeeds = 5000
