// Package docs checks the documentation: the manual's links and length, and the comments on exported Go names.
package docs
