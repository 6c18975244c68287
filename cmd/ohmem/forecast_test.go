package main

import "testing"

func TestANearUserNameIsSuggestedAndAnotherPersonsIsNot(t *testing.T) {
	known := []string{"ada", "bob", "grace", "linus@example.com"}
	for name, want := range map[string]string{
		"adda": "ada", "Ada": "ada", "aad": "ada", "garce": "grace", "linus": "linus@example.com", "bob@example.com": "bob",
		"eva": "", "tom": "", "margaret": "",
	} {
		if got := nearestName(name, known); got != want {
			t.Errorf("for %s, got %q, want %q", name, got, want)
		}
	}
}
