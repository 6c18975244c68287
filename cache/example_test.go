package cache_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ohmem/cache"
)

func Example() {
	state, err := os.MkdirTemp("", "state")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)
	c, err := cache.Open(filepath.Join(state, "cache"))
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	err = c.Commit(
		cache.Write{Table: cache.Bodies, Key: "plan/2", Value: []byte("Ship on Monday.")},
		cache.Write{Table: cache.Bodies, Key: "plan/1", Value: []byte("Ship on Friday.")},
	)
	if err != nil {
		log.Fatal(err)
	}
	err = c.Each(cache.Bodies, "plan/", func(key string, value []byte) bool {
		fmt.Printf("%s: %s\n", key, value)
		return true
	})
	if err != nil {
		log.Fatal(err)
	}
	_, err = c.Get(cache.Bodies, "plan/3")
	fmt.Println("plan/3:", err)
	// Output:
	// plan/1: Ship on Friday.
	// plan/2: Ship on Monday.
	// plan/3: not in the cache
}
