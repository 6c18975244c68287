// Package docs checks the pages against the source: their links, and the Go names that they promise.
package docs
