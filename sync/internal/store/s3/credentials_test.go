package s3

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

// An issuer is a source of credentials that last for a time.
type issuer struct {
	lasts   time.Duration
	failure error
	asked   int
}

func (i *issuer) ask(context.Context) (aws.Credentials, error) {
	i.asked++
	return aws.Credentials{CanExpire: true, Expires: time.Now().Add(i.lasts)}, i.failure
}

// use takes credentials once a second, and returns the least time that any had left.
func use(t *testing.T, k *keyring, during time.Duration) time.Duration {
	least := 24 * time.Hour
	for end := time.Now().Add(during); time.Now().Before(end); time.Sleep(time.Second) {
		found, err := k.Retrieve(t.Context())
		st.Want(t, err, nil)
		least = min(least, time.Until(found.Expires))
	}
	return least
}

func TestCredentialsAreRenewedEarlyAndSeldom(t *testing.T) {
	for _, c := range []struct {
		lasts, margin time.Duration
		asked         int
	}{{time.Hour, renewAhead, 2}, {2 * time.Minute, time.Minute, 60}} {
		synctest.Test(t, func(t *testing.T) {
			source := &issuer{lasts: c.lasts}
			if least := use(t, newKeyring(source.ask), time.Hour); least < c.margin || source.asked != c.asked {
				t.Errorf("credentials for %v were asked for %d times, and used with %v left", c.lasts, source.asked, least)
			}
		})
	}
}

func TestCredentialsThatCannotBeRenewedAreUsedWhileTheyLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &issuer{lasts: time.Hour}
		k := newKeyring(source.ask)
		use(t, k, time.Minute)
		source.failure = store.ErrUnreachable
		if use(t, k, 59*time.Minute); source.asked > 10 {
			t.Errorf("the source was asked %d times", source.asked)
		}
		time.Sleep(askSpacing)
		_, err := k.Retrieve(t.Context())
		if failure := new(credentialsError); !errors.As(err, failure) || !errors.Is(failure.error, store.ErrUnreachable) {
			t.Fatalf("after the expiry the error is %v", err)
		}
		source.failure = nil
		time.Sleep(askSpacing)
		use(t, k, time.Minute)
	})
}

func TestRequestsThatFindATokenExpiredTogetherRenewItOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &issuer{lasts: time.Hour}
		k := newKeyring(source.ask)
		var requests sync.WaitGroup
		for range 32 {
			requests.Go(func() {
				_, _ = renewingOnce(t.Context(), k, func() (struct{}, error) {
					time.Sleep(time.Second)
					return struct{}{}, answer{code: "ExpiredToken"}
				})
			})
		}
		if requests.Wait(); source.asked != 2 {
			t.Errorf("the source was asked %d times", source.asked)
		}
	})
}
