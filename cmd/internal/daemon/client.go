package daemon

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Client reaches a project's vault, whoever holds it. It holds nothing between requests, so one
// may live on while the vault is mounted and unmounted.
type Client struct {
	Home    *settings.Home
	Project *settings.Project
	// Create starts a vault where there is none, instead of failing with settings.ErrNoVault.
	Create bool
	// Waiting, if set, is called once when a request has been kept waiting for another process.
	Waiting func()
	// Warn, if set, is told what the user should know although the request goes ahead.
	Warn func(error)
}

func (c Client) vault() (*settings.Vault, error) {
	c.warn(c.Project.WarnOfNewCache())
	if c.Create {
		return c.Project.Vault()
	}
	return c.Project.Existing()
}

func (c Client) warn(err error) {
	if err != nil && c.Warn != nil {
		c.Warn(err)
	}
}

// Call carries out an operation on the vault. Errors keep their kind and hint.
func Call[Request, Result any](ctx context.Context, c Client, op Operation[Request, Result], request Request) (Result, error) {
	result, err := op.call(ctx, request, func(r *http.Request) (*http.Response, error) { return c.send(r, op.traits&once == 0) })
	switch {
	case err != nil && strings.HasPrefix(err.Error(), unreadable): // as an earlier version says of a new field
		err = hint.With(err, remount)
	case mayBeEnvironment(err):
		err = blameEnvironment(err, c.OtherEnvironment(ctx, settings.OnFailure))
	case err == nil && op.traits&slow != 0: // which are those that use the store
		c.warn(c.OtherEnvironment(ctx, settings.OnUse))
	}
	return result, err
}

// RoundTrip sends a request of the plugin host's API. The response's body must be closed.
func (c Client) RoundTrip(r *http.Request) (*http.Response, error) {
	return c.send(r, r.Method == http.MethodGet)
}

// send tries the holder, else becomes it, and repeats until one of the two has taken the request.
func (c Client) send(r *http.Request, repeatable bool) (*http.Response, error) {
	v, err := c.vault()
	if err != nil {
		return nil, err
	}
	wait := c.newWait(v)
	defer wait.end()
	for {
		response, err := exchange(r, v.State, wait.end)
		if unheard := err; errors.Is(err, errNobody) || errors.Is(err, errForbidden) {
			response, err = c.sendToSelf(r, v, wait)
			if errors.Is(unheard, errForbidden) && (errors.Is(err, sync.ErrLocked) || errors.Is(err, errMounted)) {
				return nil, unheard
			}
		}
		if errors.Is(err, errLost) && repeatable {
			err = errDropped
		}
		if err == nil {
			return response, nil
		}
		if err := wait.beforeRetry(r.Context(), err); err != nil {
			return nil, err
		}
	}
}

// sendToSelf holds the vault until the response's body is closed.
func (c Client) sendToSelf(r *http.Request, v *settings.Vault, wait *wait) (*http.Response, error) {
	resume := wait.suspend()
	h, err := hold(c.Home, v, RoleCommand, io.Discard)
	if err != nil {
		resume()
		return nil, err
	}
	h.serve()
	response, err := exchangeWithin(h.server, r, wait.end)
	if err != nil {
		return nil, errors.Join(err, h.close())
	}
	response.Body = holdingBody{response.Body, h}
	return response, nil
}

type holdingBody struct {
	io.ReadCloser
	holder *holder
}

func (b holdingBody) Close() error { return errors.Join(b.ReadCloser.Close(), b.holder.close()) }
