package s3

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

var (
	bucketName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	defaultPort = map[string]string{"http": ":80", "https": ":443"}
)

// A Place is a bucket, or the part of one below a prefix.
type Place struct{ Bucket, Prefix string }

// ParsePlace reads what follows "s3://". As with the AWS tools, the prefix is taken literally.
func ParsePlace(text string) (Place, error) {
	bucket, prefix, _ := strings.Cut(text, "/")
	if strings.ContainsAny(text, ":?") || !bucketName.MatchString(bucket) { // not quoted: it may hold a secret
		err := errors.New("an S3 URL is s3://BUCKET or s3://BUCKET/PREFIX, with no credentials, port or options")
		return Place{}, hint.With(err, "name the server with --endpoint, and put keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if slices.Contains(strings.Split(prefix, "/"), "..") {
		return Place{}, fmt.Errorf("the prefix %q must not have .. as a part", prefix)
	}
	return Place{bucket, strings.TrimPrefix(path.Clean("/"+prefix), "/")}, nil
}

// URL returns the one spelling of the place.
func (p Place) URL() string { return "s3://" + path.Join(p.Bucket, p.Prefix) }

// ParseEndpoint returns the one spelling of a server's URL. Without a scheme it means https.
func ParseEndpoint(text string, insecure bool) (string, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || defaultPort[u.Scheme] == "" || u.Hostname() == "" || strings.ContainsAny(text, "@?#") {
		err := errors.New("the endpoint must be https://HOST or https://HOST:PORT, with no credentials or options")
		return "", hint.With(err, "correct --endpoint; keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if err := store.CheckTLS(u, insecure); err != nil {
		return "", err
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), defaultPort[u.Scheme])
	base := strings.TrimRight(u.EscapedPath(), "/")
	if isR2(host) && base != "" { // as Cloudflare's dashboard shows it
		err := fmt.Errorf("the endpoint ends in %s, which belongs in the store's URL", base)
		return "", hint.With(err, "sign in to s3:/%s with --endpoint %s://%s", base, u.Scheme, host)
	}
	return u.Scheme + "://" + host + base, nil
}

func isR2(endpoint string) bool { return strings.HasSuffix(endpoint, ".r2.cloudflarestorage.com") }
