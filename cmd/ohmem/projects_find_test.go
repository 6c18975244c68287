package main

import (
	"errors"
	"strings"
	"testing"

	"ohmem/sync"
	"ohmem/sync/hint"
)

func TestAProjectIsFoundByIDThenNameThenPrefix(t *testing.T) {
	list := projectList{projects: []sync.StoredProject{
		{ID: "3f9c01", Name: "shop"}, {ID: "3f9c01-ab", Name: "shop/api"}, {ID: "77aa10", Name: "blog"}, {ID: "88bb20", Name: "Blog"},
		{ID: "global", Name: "global"}, {ID: "99cc30", Name: "global"}, {ID: "shop-old"}, {ID: "dead01", Err: errors.New("damaged")},
		{ID: "55dd40", Name: "it's; $(x)"},
	}}
	for typed, want := range map[string]string{
		"3f9c01": "found 3f9c01.", "SHOP": "found 3f9c01.", "3f9c01-": "found 3f9c01-ab.", "global": "found global.", "shop-": "found shop-old.",
		"3f9c": "3f9c01 (0 notes) or 3f9c01-ab", "blog": "77aa10 (0 notes) or 88bb20", "dead": "cannot be read: damaged",
		"77a": "there is no project", "shpo": "did you mean shop?", "api": "did you mean shop/api?", "zzzzzz": "; `ohmem projects` lists them",
		"it's; $(y)": `did you mean 'it'\''s; $(x)'?`,
	} {
		p, err := list.find(typed)
		got := "found " + p.ID + "."
		if err != nil {
			got = err.Error() + "; " + hint.Of(err)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}
