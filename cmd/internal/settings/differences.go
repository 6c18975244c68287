package settings

import (
	"cmp"
	"fmt"

	"ohmem/sync"
)

// Differences lists what changes when one sign-in takes the place of another. It gives no secret.
func Differences(old, next sync.Remote) (list []string) {
	change := func(what, from, to string) {
		if from != to {
			list = append(list, fmt.Sprintf("%s changes from %s to %s", what, cmp.Or(from, "none"), cmp.Or(to, "none")))
		}
	}
	secret := func(what, from, to string) {
		switch {
		case from == to:
		case from == "":
			list = append(list, what+" are stored, where there were none")
		case to == "":
			list = append(list, "the stored "+what+" are forgotten")
		default:
			list = append(list, "the stored "+what+" are replaced")
		}
	}
	change("the store", Place(old), Place(next))
	change("the user", old.User, next.User)
	secret("access keys", old.AccessKeyID+old.SecretAccessKey, next.AccessKeyID+next.SecretAccessKey)
	secret("git credentials", old.GitCredentials, next.GitCredentials)
	change("the AWS profile", old.Profile, next.Profile)
	change("the region", old.Region, next.Region)
	if sameKey(old, next) {
		change("the encryption key's file", old.KeyFile, next.KeyFile)
	} else {
		change("the encryption key", describeKey(old), describeKey(next))
	}
	change("the role", roleOf(old), roleOf(next))
	return list
}

// Place names a store as the messages about a pin do.
func Place(r sync.Remote) string {
	if r.Endpoint == "" {
		return r.URL
	}
	return r.URL + " at " + r.Endpoint
}

func sameKey(a, b sync.Remote) bool {
	first, errFirst := a.KeyFingerprint()
	second, errSecond := b.KeyFingerprint()
	return a.KeyFile == b.KeyFile || errFirst == nil && errSecond == nil && first == second
}

func describeKey(r sync.Remote) string {
	if r.KeyFile == "" {
		return ""
	}
	return "the one in " + r.KeyFile
}

func roleOf(r sync.Remote) string {
	if r.ReadOnly {
		return "read-only"
	}
	return "read-write"
}
