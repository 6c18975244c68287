package settings

import "syscall"

// born returns when a directory was made, in nanoseconds, or 0 if its disk does not say.
func born(dir string) int64 {
	var st syscall.Stat_t
	if syscall.Stat(dir, &st) != nil {
		return 0
	}
	return max(st.Birthtimespec.Nano(), 0)
}
