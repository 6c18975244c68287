package s3

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

const (
	defaultPatience     = 6 * time.Second  // with a server that says nothing
	credentialsPatience = 20 * time.Second // with SSO, STS or a credential_process
	slowestUplink       = 32 << 10         // bytes a second
	idleConnections     = 64
)

var errStalled = errors.New("the server stopped answering")

// transport gives up on silence, and not on slowness: a large note on a poor line may take as long
// as it needs. It follows no redirect, since notes go only where they were told to.
type transport struct {
	pool      *http.Transport
	patience  time.Duration
	uploading atomic.Int64 // bytes of the requests that await an answer
}

// newTransport starts from the SDK's client, if it made one to honour AWS_CA_BUNDLE.
func newTransport(configured aws.HTTPClient) *transport {
	client, ok := configured.(*awshttp.BuildableClient)
	if !ok {
		client = awshttp.NewBuildableClient()
	}
	pool := client.GetTransport()
	pool.MaxIdleConnsPerHost = idleConnections
	pool.WriteBufferSize = 16 << 10 // the headers and a typical note in one write
	pool.DisableCompression = true  // gzip makes ETags weak
	pool.HTTP2 = &http.HTTP2Config{SendPingTimeout: defaultPatience * 5, PingTimeout: defaultPatience}
	return &transport{pool: pool, patience: defaultPatience}
}

func (t *transport) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	answered := t.awaitAnswer(request.ContentLength, cancel)
	response, err := t.pool.RoundTrip(request.WithContext(ctx))
	answered()
	if err != nil {
		cancel(nil)
		return nil, err
	}
	silence := time.AfterFunc(t.patience, func() { cancel(errStalled) })
	response.Body = watchedBody{response.Body, silence, t.patience, cancel}
	return response, nil
}

// awaitAnswer cancels a request that gets no answer. An upload's progress hides in the kernel's
// buffers, so it is granted the time that all the uploads under way would take on a poor line.
func (t *transport) awaitAnswer(size int64, cancel context.CancelCauseFunc) (answered func()) {
	t.uploading.Add(size)
	done := make(chan struct{})
	timer := time.AfterFunc(t.patience, func() {
		select {
		case <-done:
		case <-time.After(time.Duration(t.uploading.Load()) * time.Second / slowestUplink):
			cancel(errStalled)
		}
	})
	return func() {
		timer.Stop()
		close(done)
		t.uploading.Add(-size)
	}
}

type watchedBody struct {
	io.ReadCloser
	silence  *time.Timer
	patience time.Duration
	cancel   context.CancelCauseFunc
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.silence.Reset(b.patience)
	return b.ReadCloser.Read(p)
}

func (b watchedBody) Close() error {
	defer b.cancel(nil)
	b.silence.Stop()
	return b.ReadCloser.Close()
}
