package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"ohmem/sync/hint"
)

// A Key names one of a vault's settings.
type Key string

// The keys that `ohmem config` takes.
const (
	ProjectID   Key = "project_id"
	AccountName Key = "account"
	Pattern     Key = "expected_remote_pattern"
	Enabled     Key = "sync.enabled"
	Role        Key = "sync.role"
	AutoPush    Key = "sync.auto_push"
	Merge       Key = "sync.merge"
	SignedPull  Key = "sync.signed_pull_required"
	TrustedKeys Key = "sync.trusted_keys"
	Attribution Key = "sync.attribution"
	Author      Key = "author"
)

// A rule says what a key is for and which values it takes.
type rule struct {
	key       Key
	fallback  string
	normalize func(string) (string, error)
	help      string
}

var rules = []rule{
	{ProjectID, "", projectID, "the project's id in the store; it cannot change after the first sync"},
	{AccountName, "", accountName, "the sign-in to use when there are several"},
	{Pattern, "", pattern, "a regular expression that the store's URL must match"},
	{Enabled, "true", boolean, "whether this vault syncs; `ohmem sync on` and `ohmem sync off` set it"},
	{Role, "read-write", oneOf("read-write", "read-only"), "read-write, or read-only to write nothing to the store"},
	{AutoPush, "true", boolean, "whether saves are pushed without waiting for `ohmem sync`"},
	{Merge, "manual", mergeMode, "manual, or auto to merge edits that do not overlap without asking"},
	{SignedPull, "false", boolean, "whether a git store's commits must be signed by a trusted key"},
	{TrustedKeys, "", anything, "the allowed-signers file of trusted keys; ~/.oharness/trusted_keys unless set"},
	{Attribution, "true", boolean, "whether the store is told each revision's author, agent, session and branch"},
	{Author, "", authorName, "the name on your revisions; git's user.name unless set"},
}

func ruleFor(key string) (rule, error) {
	key = strings.ReplaceAll(normalKey(key), "-", "_")
	var known []string
	for _, r := range rules {
		if string(r.key) == key {
			return r, nil
		}
		known = append(known, string(r.key))
	}
	if key == string(Notify) {
		return rule{}, hint.With(fmt.Errorf("%s is a setting of the machine, not of a vault", key), "delete that line, and set it with `ohmem config notify COMMAND`")
	}
	return rule{}, unknownKey(key, append(known, string(Notify)))
}

func (r rule) parse(value string) (string, error) {
	normal, err := r.normalize(strings.TrimSpace(value))
	if err != nil {
		return "", fmt.Errorf("%s cannot be %q: %w", r.key, value, err)
	}
	return normal, nil
}

// unknownKey suggests the nearest known key, also when its section was left out.
func unknownKey(key string, known []string) error {
	key = key[:min(len(key), 100)]
	distance := func(to string) int {
		_, short, _ := strings.Cut(to, ".")
		if strings.Contains(to, key) {
			return 0
		}
		if short == "" {
			short = to
		}
		return min(levenshtein.ComputeDistance(key, to), levenshtein.ComputeDistance(key, short))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	return hint.With(fmt.Errorf("unknown key %q", key), "did you mean %s?", nearest)
}

func anything(value string) (string, error) { return value, nil }

func boolean(value string) (string, error) {
	on, err := parseBool(value)
	return strconv.FormatBool(on), err
}

func parseBool(value string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "true", "yes", "y", "on", "1":
		return true, nil
	case "false", "no", "n", "off", "0":
		return false, nil
	}
	return false, errors.New("it must be true or false")
}

func oneOf(choices ...string) func(string) (string, error) {
	letters := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	return func(value string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(letters(value), letters(choice)) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("it must be %s", strings.Join(choices, " or "))
	}
}

func mergeMode(value string) (string, error) {
	if on, err := parseBool(value); err == nil && !on {
		return "manual", nil
	}
	return oneOf("manual", "auto")(value)
}

func pattern(value string) (string, error) {
	_, err := regexp.Compile(value)
	return value, err
}

// projectID admits what is safe both as a folder's name and as part of a git branch's.
func projectID(value string) (string, error) {
	if !madeOf(value, "._-") || len(value) > 128 || strings.ContainsAny(value[:1], ".-") ||
		strings.Contains(value, "..") || strings.HasSuffix(value, ".") || strings.HasSuffix(value, ".lock") {
		return "", errors.New("it must be up to 128 letters, digits, `-`, `_` and single inner dots, and cannot start with `-` or end in .lock")
	}
	return value, nil
}

func accountName(value string) (string, error) {
	if !madeOf(value, "_-") || len(value) > 64 {
		return "", errors.New("a sign-in's name is up to 64 letters, digits, `-` and `_`")
	}
	return strings.ToLower(value), nil
}

func authorName(value string) (string, error) {
	if len(value) > 255 || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return "", errors.New("it must be one line of up to 255 bytes")
	}
	return value, nil
}

// madeOf reports whether text is one or more ASCII letters, digits and extras.
func madeOf(text, extras string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+extras) == ""
}
