// Poller makes one conditional GET of a URL each second, and nothing else. It shows the least
// processor time that a Go program can spend on polling a bucket.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"time"
)

func main() {
	request, err := http.NewRequest(http.MethodGet, os.Args[1], nil)
	check(err)
	for transport := new(http.Transport); ; time.Sleep(time.Second) {
		response, err := transport.RoundTrip(request)
		check(err)
		switch response.StatusCode {
		case http.StatusNotModified:
		case http.StatusOK:
			request.Header.Set("If-None-Match", response.Header.Get("ETag"))
			_, err = io.Copy(io.Discard, response.Body)
			check(err)
		default:
			log.Fatal(response.Status)
		}
		check(response.Body.Close())
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
