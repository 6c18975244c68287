// Lister does only what a sync with nothing to do cannot avoid: it looks at the size and times of every file
// in a folder, and asks the store for one URL. It compares them with nothing.
package main

import (
	"log"
	"net/http"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

func main() {
	var listing sync.WaitGroup
	list(os.Args[1], &listing)
	listing.Wait()
	if response, err := http.Get(os.Args[2]); err != nil || response.StatusCode != http.StatusOK {
		log.Fatal(response, err)
	}
}

func list(path string, listing *sync.WaitGroup) {
	dir, err := os.Open(path)
	check(err)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	check(err)
	for _, name := range names {
		var st unix.Stat_t
		if check(unix.Fstatat(int(dir.Fd()), name, &st, unix.AT_SYMLINK_NOFOLLOW)); st.Mode&unix.S_IFMT == unix.S_IFDIR {
			listing.Go(func() { list(path+"/"+name, listing) })
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
