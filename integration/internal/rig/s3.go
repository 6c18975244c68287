package rig

import (
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// FakeS3 returns an empty bucket of a gofakes3 server in this process. It accepts any credentials.
func FakeS3(t testing.TB) Store {
	t.Helper()
	backend := s3mem.New()
	Check(t, backend.CreateBucket(Bucket))
	server := httptest.NewServer(gofakes3.New(backend).Server())
	t.Cleanup(server.Close)
	return Store{URL: "s3://" + Bucket, Endpoint: server.URL}
}

// A MinIO is a real server with one bucket.
type MinIO struct {
	Store
	t      testing.TB
	data   string
	server *exec.Cmd
	input  io.Closer // the server is killed when this closes, as it does if the test is interrupted
}

// StartMinIO starts a server with an empty bucket, or skips the test as [Need] does.
func StartMinIO(t testing.TB) *MinIO {
	t.Helper()
	Need(t, "minio")
	m := &MinIO{Store: Store{URL: "s3://" + Bucket, Endpoint: "http://" + freeAddress(t)}, t: t, data: t.TempDir()}
	t.Cleanup(m.Stop)
	m.Start()
	return m
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Start starts a stopped server again, with the same address and data, and waits until it serves.
func (m *MinIO) Start() {
	m.t.Helper()
	server := exec.Command("sh", "-c", `minio server --quiet --address "$0" "$HOME/data" & read -r _; kill -9 $!; wait`,
		strings.TrimPrefix(m.Endpoint, "http://"))
	server.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + m.data,
		"MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey, "MINIO_UPDATE=off", "MINIO_BROWSER=off",
	}
	// Linux shares the processors among sessions. Each daemon has its own, and would give up on a server
	// that had to share one with all the other tests.
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := server.StdinPipe()
	Check(m.t, err)
	Check(m.t, server.Start())
	m.server, m.input = server, input
	client := m.Client()
	Eventually(m.t, func() error {
		_, _ = client.CreateBucket(m.t.Context(), &s3.CreateBucketInput{Bucket: new(Bucket)}) // after a restart it exists
		_, err := client.ListObjectsV2(m.t.Context(), &s3.ListObjectsV2Input{Bucket: new(Bucket), MaxKeys: new(int32(1))})
		return err
	})
}

// Stop kills the server.
func (m *MinIO) Stop() {
	if m.server != nil {
		_, _ = m.input.Close(), m.server.Wait()
		m.server = nil
	}
}

// Client returns a client of an S3 store, which tries each request once.
func (s Store) Client() *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &s.Endpoint, Region: "us-east-1", UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})
}

func (s Store) bucketObjects(t testing.TB) Notes {
	t.Helper()
	client, objects := s.Client(), Notes{}
	for pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: new(Bucket)}); pages.HasMorePages(); {
		page, err := pages.NextPage(t.Context())
		Check(t, err)
		for _, listed := range page.Contents {
			object, err := client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new(Bucket), Key: listed.Key})
			Check(t, err)
			body, err := io.ReadAll(object.Body)
			object.Body.Close()
			Check(t, err)
			objects[*listed.Key] = string(body)
		}
	}
	return objects
}

func (s Store) bucketPut(t testing.TB, key, body string) {
	t.Helper()
	_, err := s.Client().PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(Bucket), Key: &key, Body: strings.NewReader(body)})
	Check(t, err)
}

func (s Store) bucketDelete(t testing.TB, key string) {
	t.Helper()
	_, err := s.Client().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: new(Bucket), Key: &key})
	Check(t, err)
}
