package plugin

import (
	"maps"
	"net/url"
	"strings"
)

// Ref returns the target as a relative URL: the page, then the parameters as a query.
func (t Target) Ref() string {
	return strings.TrimSuffix(url.PathEscape(t.Page)+"?"+t.Params.query(), "?")
}

// ParamsOf returns the first value of each field of a query or form.
func ParamsOf(fields url.Values) Params {
	p := Params{}
	for name := range fields {
		p[name] = fields.Get(name)
	}
	return p
}

// Without returns a copy of the parameters that lacks the named ones.
func (p Params) Without(names ...string) Params {
	p = maps.Clone(p)
	for _, name := range names {
		delete(p, name)
	}
	return p
}

func (p Params) with(name, value string) Params {
	return Target{Params: p}.With(name, value).Params
}

func (p Params) query() string {
	query := url.Values{}
	for name, value := range p {
		query.Set(name, value)
	}
	return query.Encode()
}
