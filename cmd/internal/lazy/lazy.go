// Package lazy puts work off until it is needed. Every command pays for what packages do at the start,
// and an agent runs one before each prompt.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the pattern, which it compiles once.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
