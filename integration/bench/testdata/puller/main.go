// Puller does only what a first pull cannot avoid: it fetches each note, hashes it, and gives it its name once
// it is durable. It keeps no history. Each line of its input is a signed URL, a space and a path.
package main

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const requests = 64

var client = http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: requests}}

func main() {
	var fetching errgroup.Group
	var paths []string
	fetching.SetLimit(requests)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		url, path, _ := strings.Cut(lines.Text(), " ")
		paths = append(paths, path)
		fetching.Go(func() error { return fetch(url, path+"~") })
	}
	disk, err := unix.Open(".", unix.O_RDONLY, 0)
	err = errors.Join(err, fetching.Wait(), unix.Syncfs(disk))
	for _, path := range paths {
		err = errors.Join(err, unix.Rename(path+"~", path))
	}
	if err := errors.Join(err, unix.Syncfs(disk)); err != nil {
		log.Fatal(err)
	}
}

func fetch(url, path string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.TeeReader(response.Body, sha256.New()))
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, body, 0o644))
}
