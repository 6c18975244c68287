package s3

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	renewAhead = 5 * time.Minute
	askSpacing = 5 * time.Second // longer than the retries of a request, each of which would run a program
)

// A lease is the outcome of asking for credentials, and how long it stands.
type lease struct {
	aws.Credentials
	err     error
	renewAt time.Time // zero for credentials that do not expire
}

// keyring holds the credentials in use. The SDK's own cache can renew early too, but then drops
// credentials that are still good when their source cannot be reached.
type keyring struct {
	ask  func(context.Context) (aws.Credentials, error)
	held chan *lease // whoever takes it out may replace it; nil before the first request
}

func newKeyring(ask func(context.Context) (aws.Credentials, error)) *keyring {
	k := &keyring{ask, make(chan *lease, 1)}
	k.held <- nil
	return k
}

// credentialsError carries a finished error through the SDK's wrapping.
type credentialsError struct{ error }

// Retrieve implements aws.CredentialsProvider.
func (k *keyring) Retrieve(ctx context.Context) (aws.Credentials, error) {
	l, err := k.lease(ctx, nil)
	if err != nil {
		return aws.Credentials{}, err
	}
	return l.Credentials, nil
}

// lease returns the lease in force, after renewing it if that is due or it is the one that was refused.
func (k *keyring) lease(ctx context.Context, refused *lease) (*lease, error) {
	var l *lease
	select {
	case l = <-k.held:
		defer func() { k.held <- l }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l == refused {
		l = nil
	}
	if l == nil || !l.renewAt.IsZero() && !time.Now().Before(l.renewAt) {
		found, err := k.ask(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		l = l.next(found, err, time.Now())
	}
	return l, l.err
}

// next returns the lease that follows l, which may be nil, given what the source has answered.
func (l *lease) next(found aws.Credentials, err error, now time.Time) *lease {
	soonest := now.Add(askSpacing)
	if err != nil {
		if l == nil || !now.Before(l.Expires) {
			return &lease{err: credentialsError{err}, renewAt: soonest}
		}
		found = l.Credentials
	}
	if !found.CanExpire {
		return &lease{Credentials: found}
	}
	// Counting back from the expiry keeps to the wall clock, which goes on while a laptop sleeps.
	renewAt := found.Expires.Add(-min(renewAhead, found.Expires.Sub(now)/2))
	if renewAt.Before(soonest) {
		renewAt = soonest
	}
	return &lease{Credentials: found, renewAt: renewAt}
}

// renewingOnce repeats a request with new credentials if the server says that they have expired, as those
// in a file do without warning. The server did nothing, so even a swap may be sent again.
func renewingOnce[T any](ctx context.Context, k *keyring, request func() (T, error)) (result T, err error) {
	used, err := k.lease(ctx, nil)
	if err != nil {
		return result, err
	}
	result, err = request()
	if !answerOf(err).expired() {
		return result, err
	}
	if _, err := k.lease(ctx, used); err != nil {
		return result, err
	}
	return request()
}
