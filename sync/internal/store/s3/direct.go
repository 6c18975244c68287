package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const maxRefusal = 64 << 10

// direct reads and writes objects with the client's endpoint, credentials and transport, but without
// its middleware, which costs processor time on every request.
// This saves about 30% of the processor time of a first push or pull.
type direct struct {
	options s3.Options
	keys    *keyring
	base    string // the bucket's URL, ending in a slash
	signer  *v4.Signer
}

func newDirect(ctx context.Context, o s3.Options, keys *keyring, bucket string) (direct, error) {
	where := s3.EndpointParameters{Bucket: &bucket, Region: &o.Region, Endpoint: o.BaseEndpoint, ForcePathStyle: &o.UsePathStyle}
	endpoint, err := o.EndpointResolverV2.ResolveEndpoint(ctx, where)
	if err != nil {
		return direct{}, hint.With(fmt.Errorf("finding the bucket %s: %w", bucket, err), "check the bucket's name and --region")
	}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }) // S3 escapes once
	return direct{o, keys, strings.TrimSuffix(endpoint.URI.String(), "/") + "/", signer}, nil
}

// get returns a response with the whole object, unless its ETag is the one given, or an error for classify.
func (d direct) get(ctx context.Context, name string, unless *string) (*http.Response, error) {
	header := http.Header{}
	if unless != nil {
		header.Set("If-None-Match", *unless)
	}
	return d.send(ctx, http.MethodGet, name, header, nil)
}

// put adds the one checksum that every server takes, and that a bucket with Object Lock insists on.
func (d direct) put(ctx context.Context, name string, header http.Header, data []byte) (store.ETag, error) {
	sum := md5.Sum(data)
	header.Set("Content-MD5", base64.StdEncoding.EncodeToString(sum[:]))
	header.Set("Content-Type", "application/octet-stream")
	response, err := d.send(ctx, http.MethodPut, name, header, data)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	return tagOf(response.Header.Get("ETag")), nil
}

func (d direct) send(ctx context.Context, method, name string, header http.Header, body []byte) (*http.Response, error) {
	return renewingOnce(ctx, d.keys, func() (*http.Response, error) { return d.sendOnce(ctx, method, name, header.Clone(), body) })
}

func (d direct) sendOnce(ctx context.Context, method, name string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, d.base+httpbinding.EscapePath(name, false), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	credentials, err := d.keys.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(body))
	request.Header = header
	request.Header.Set("X-Amz-Content-Sha256", hash)
	if err := d.signer.SignHTTP(ctx, credentials, request, hash, "s3", d.options.Region, time.Now()); err != nil {
		return nil, err
	}
	response, err := d.options.HTTPClient.Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	return nil, readAnswer(response)
}

func readAnswer(response *http.Response) answer {
	var said struct{ Code, Message string }
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	_ = xml.Unmarshal(body, &said) // a proxy's page has no code, and its status must do
	return answer{response.StatusCode, said.Code, said.Message, response.Header.Get(regionHeader)}
}
