package s3

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"ohmem/sync/internal/hint"
)

const (
	emptySHA256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	maxRefusal  = 64 << 10
)

// A downloader sends GETs with the client's endpoint, credentials and transport, but without its
// middleware, which would double the processor time of a first pull and of every poll.
type downloader struct {
	options s3.Options
	base    string // the bucket's URL, ending in a slash
	signer  *v4.Signer
}

func newDownloader(ctx context.Context, o s3.Options, bucket string) (downloader, error) {
	where := s3.EndpointParameters{Bucket: &bucket, Region: &o.Region, Endpoint: o.BaseEndpoint, ForcePathStyle: &o.UsePathStyle}
	endpoint, err := o.EndpointResolverV2.ResolveEndpoint(ctx, where)
	if err != nil {
		return downloader{}, hint.With(fmt.Errorf("finding the bucket %s: %w", bucket, err), "check the bucket's name and --region")
	}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }) // S3 escapes once
	return downloader{o, strings.TrimSuffix(endpoint.URI.String(), "/") + "/", signer}, nil
}

// get returns a response with the whole object, unless its ETag is the one given, or an error for classify.
func (d downloader) get(ctx context.Context, name string, unless *string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.base+httpbinding.EscapePath(name, false), nil)
	if err != nil {
		return nil, err
	}
	if unless != nil {
		request.Header.Set("If-None-Match", *unless)
	}
	if err := d.sign(request); err != nil {
		return nil, err
	}
	response, err := d.options.HTTPClient.Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	return nil, readAnswer(response)
}

func (d downloader) sign(request *http.Request) error {
	credentials, err := d.options.Credentials.Retrieve(request.Context())
	if err != nil {
		return err
	}
	request.Header.Set("X-Amz-Content-Sha256", emptySHA256)
	return d.signer.SignHTTP(request.Context(), credentials, request, emptySHA256, "s3", d.options.Region, time.Now())
}

func readAnswer(response *http.Response) answer {
	var said struct{ Code, Message string }
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	_ = xml.Unmarshal(body, &said) // a proxy's page has no code, and its status must do
	return answer{response.StatusCode, said.Code, said.Message, response.Header.Get(regionHeader)}
}
