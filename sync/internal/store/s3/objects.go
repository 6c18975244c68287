package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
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

// A reply is an object as one GET gave it.
type reply struct {
	data  []byte
	tag   store.ETag
	whole bool // it has the length that was announced, or the MD5 that most ETags are
}

// get asks twice for what is not known to be whole. A gateway that loses the server part-way may end
// its own reply cleanly, and half a manifest would stop sync until the user stepped in.
func (b *bucket) get(ctx context.Context, key store.Key, unless *string, limit int64) ([]byte, store.ETag, error) {
	first, err := b.getOnce(ctx, key, unless, limit)
	if err != nil || first.whole {
		return first.data, first.tag, err
	}
	second, err := b.getOnce(ctx, key, unless, limit)
	if err == nil && !second.whole && !bytes.Equal(first.data, second.data) {
		return nil, "", b.home.classify(ctx, b.name(key), io.ErrUnexpectedEOF)
	}
	return second.data, second.tag, err
}

func (b *bucket) getOnce(ctx context.Context, key store.Key, unless *string, limit int64) (reply, error) {
	name := b.name(key)
	object, err := b.download(ctx, name, unless)
	switch answer := answerOf(err); {
	case answer.status == http.StatusNotModified && unless != nil:
		return reply{}, store.ErrNotModified
	case answer.missing():
		return reply{}, fmt.Errorf("%s is %w", key, store.ErrNotFound)
	case err != nil:
		return reply{}, b.home.classify(ctx, name, err)
	}
	defer object.Body.Close()
	data, err := store.ReadAtMost(key, object.Body, object.ContentLength, limit)
	if errors.Is(err, store.ErrTooLarge) {
		return reply{}, err
	}
	tag := tagOf(object.Header.Get("ETag"))
	whole := object.ContentLength >= 0 || string(tag) == fmt.Sprintf("%x", md5.Sum(data))
	return reply{data, tag, whole}, b.home.classify(ctx, name, err)
}

// download settles a 403 by a listing, since that is also what AWS says of a missing object to
// credentials that may not list the whole bucket.
func (b *bucket) download(ctx context.Context, name string, unless *string) (*http.Response, error) {
	object, err := b.home.direct.get(ctx, name, unless)
	if !answerOf(err).denied() {
		return object, err
	}
	switch exists, err := b.home.exists(ctx, name); {
	case err != nil:
		return nil, err
	case !exists:
		return nil, answer{status: http.StatusNotFound, code: "NoSuchKey"}
	}
	return b.home.direct.get(ctx, name, unless) // another machine may have only just made it
}

func (b *bucket) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	_, err := b.home.direct.put(ctx, b.name(key), http.Header{}, data)
	return b.home.classify(ctx, b.name(key), err)
}

func (b *bucket) List(ctx context.Context, folder store.Key) (objects []store.Object, err error) {
	if err := folder.CheckFolder(); err != nil {
		return nil, err
	}
	prefix := b.name(folder)
	err = b.home.eachPage(ctx, prefix, nil, func(page *s3.ListObjectsV2Output) {
		for _, row := range page.Contents {
			if key := store.Key(strings.TrimPrefix(aws.ToString(row.Key), b.prefix)); key.CheckObject() == nil {
				objects = append(objects, store.Object{Key: key, Size: aws.ToInt64(row.Size), Modified: aws.ToTime(row.LastModified)})
			}
		}
	})
	return objects, b.home.classify(ctx, prefix, err)
}

func (b *bucket) Delete(ctx context.Context, key store.Key) error {
	if err := key.CheckObject(); err != nil {
		return err
	}
	err := b.remove(ctx, key)
	if answerOf(err).missing() {
		return nil
	}
	return b.home.classify(ctx, b.name(key), err)
}

// remove returns an error for classify.
func (b *bucket) remove(ctx context.Context, key store.Key) error {
	input := &s3.DeleteObjectInput{Bucket: &b.home.Bucket, Key: aws.String(b.name(key))}
	_, err := renewingOnce(ctx, b.home.keys, func() (*s3.DeleteObjectOutput, error) { return b.home.client.DeleteObject(ctx, input) })
	return err
}

func (b *bucket) Destination(context.Context) (string, error) { return b.home.URL(), nil }

func (b *bucket) Close() error {
	b.home.transport.pool.CloseIdleConnections()
	return nil
}
