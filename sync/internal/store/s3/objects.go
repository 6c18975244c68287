package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"ohmem/sync/internal/store"
)

// bucket is the Store of one project.
type bucket struct {
	home   *Home
	prefix string // ends in a slash

	lastSeen atomic.Pointer[sighting]
	quoting  atomic.Value // of type quoting, once a swap has shown which the server takes
}

func (h *Home) at(dir string) *bucket { return &bucket{home: h, prefix: h.name(dir) + "/"} }

func (b *bucket) name(key store.Key) string { return b.prefix + string(key) }

func (b *bucket) Get(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	if err := key.CheckObject(); err != nil {
		return nil, err
	}
	data, _, err := b.get(ctx, key, nil, limit)
	return data, err
}

func (b *bucket) get(ctx context.Context, key store.Key, unless *string, limit int64) ([]byte, store.ETag, error) {
	name := b.name(key)
	object, err := b.home.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.home.Bucket, Key: &name, IfNoneMatch: unless})
	switch answer := answerOf(err); {
	case answer.status == http.StatusNotModified && unless != nil:
		return nil, "", store.ErrNotModified
	case answer.missing(), answer.denied() && b.listedAsAbsent(ctx, name):
		return nil, "", fmt.Errorf("%s is %w", key, store.ErrNotFound)
	case err != nil:
		return nil, "", b.home.classify(ctx, name, err)
	}
	defer object.Body.Close()
	size := int64(-1)
	if object.ContentLength != nil {
		size = *object.ContentLength
	}
	data, err := store.ReadAtMost(key, object.Body, size, limit)
	if errors.Is(err, store.ErrTooLarge) {
		return nil, "", err
	}
	return data, tagOf(object.ETag), b.home.classify(ctx, name, err)
}

// listedAsAbsent settles a 403, which is also what AWS says of a missing object to credentials
// that may not list the whole bucket.
func (b *bucket) listedAsAbsent(ctx context.Context, name string) bool {
	first, err := b.home.first(ctx, name)
	return err == nil && first != name
}

func (b *bucket) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	_, err := b.home.client.PutObject(ctx, b.upload(key, data))
	return b.home.classify(ctx, b.name(key), err)
}

func (b *bucket) upload(key store.Key, data []byte) *s3.PutObjectInput {
	return &s3.PutObjectInput{Bucket: &b.home.Bucket, Key: aws.String(b.name(key)), Body: bytes.NewReader(data)}
}

func (b *bucket) List(ctx context.Context, folder store.Key) (objects []store.Object, err error) {
	if err := folder.CheckFolder(); err != nil {
		return nil, err
	}
	err = b.home.eachPage(ctx, b.name(folder), nil, func(page *s3.ListObjectsV2Output) {
		for _, row := range page.Contents {
			if key := store.Key(strings.TrimPrefix(aws.ToString(row.Key), b.prefix)); key.CheckObject() == nil {
				objects = append(objects, store.Object{Key: key, Size: aws.ToInt64(row.Size), Modified: aws.ToTime(row.LastModified)})
			}
		}
	})
	return objects, err
}

func (b *bucket) Delete(ctx context.Context, key store.Key) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	_, err := b.home.client.DeleteObject(ctx, b.removal(key))
	if answerOf(err).missing() {
		return nil
	}
	return b.home.classify(ctx, b.name(key), err)
}

func (b *bucket) removal(key store.Key) *s3.DeleteObjectInput {
	return &s3.DeleteObjectInput{Bucket: &b.home.Bucket, Key: aws.String(b.name(key))}
}

func (b *bucket) Destination(context.Context) (string, error) { return b.home.URL(), nil }

func (b *bucket) Close() error {
	b.home.transport.pool.CloseIdleConnections()
	return nil
}
