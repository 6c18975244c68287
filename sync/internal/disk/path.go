package disk

import (
	"os"
	"strconv"
)

// Path returns where the directory is now, or "" if the system does not say.
func (d *Dir) Path() string {
	path, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(d.fd))
	return path
}
