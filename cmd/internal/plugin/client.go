package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// A Client uses a host's API. It keeps nothing between calls, and each call is
// one request, so each may reach a different process.
type Client struct {
	transport http.RoundTripper
}

// NewClient returns a client that sends its requests through transport. It
// closes each response's body before the call returns.
func NewClient(transport http.RoundTripper) *Client { return &Client{transport} }

// Tools lists the tools on offer, without their Call.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	return request[[]Tool](ctx, c, http.MethodGet, "tools", nil)
}

// ListsTools reports whether a request is that of [Client.Tools].
func ListsTools(r *http.Request) bool { return r.URL.Path == v1+"tools" }

// Call uses a tool. The tool's own refusal is a Result, not an error.
func (c *Client) Call(ctx context.Context, tool string, call Call) (Result, error) {
	return post[Result](ctx, c, "tools/"+url.PathEscape(tool), call)
}

// Prompt returns every prompt section, ready to print, or "" if there is none.
func (c *Client) Prompt(ctx context.Context) (string, error) {
	return joined(request[[]Prompt](ctx, c, http.MethodGet, "prompt", nil))
}

// Tell is Prompt without what the session has been told. The host of an earlier version gives it all.
func (c *Client) Tell(ctx context.Context, turn Turn) (string, error) {
	text, err := joined(post[[]Prompt](ctx, c, "prompt", turn))
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusNotFound {
		return c.Prompt(ctx)
	}
	return text, err
}

func joined(prompts []Prompt, err error) (string, error) {
	texts := make([]string, len(prompts))
	for i, p := range prompts {
		texts[i] = p.Text
	}
	return strings.Join(texts, "\n"), err
}

// Pages lists the id and title of the pages on offer.
func (c *Client) Pages(ctx context.Context) ([]Page, error) {
	return request[[]Page](ctx, c, http.MethodGet, "pages", nil)
}

// View describes one view of a page.
func (c *Client) View(ctx context.Context, t Target) (View, error) {
	return request[View](ctx, c, http.MethodGet, "pages/"+t.Ref(), nil)
}

// Act carries out an action of a page.
func (c *Client) Act(ctx context.Context, page, action string, p Params) (Outcome, error) {
	return post[Outcome](ctx, c, "pages/"+url.PathEscape(page)+"/"+url.PathEscape(action), p)
}

func post[Out any, In Call | Params | Turn](ctx context.Context, c *Client, route string, in In) (Out, error) {
	body, err := json.Marshal(in)
	if err != nil {
		var none Out
		return none, err
	}
	return request[Out](ctx, c, http.MethodPost, route, body)
}

func request[Out any](ctx context.Context, c *Client, method, route string, body []byte) (out Out, err error) {
	req, err := http.NewRequestWithContext(ctx, method, "http://ohmem"+v1+route, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	if Unseen(ctx) {
		req.Header.Set(UnseenHeader, "true")
	}
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return out, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		e := &Error{Status: resp.StatusCode, Message: fmt.Sprintf("the plugin host failed with code %d, and did not say why", resp.StatusCode)}
		_ = json.NewDecoder(resp.Body).Decode(e) // without a body, the status says it
		return out, e
	}
	if err := json.NewDecoder(resp.Body).Decode(&out); err != nil {
		return out, fmt.Errorf("read the plugin host's answer: %w", err)
	}
	return out, nil
}
