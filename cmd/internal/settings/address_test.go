package settings

import "testing"

// Stores keep hashes of these spellings, so none may ever change.
func TestEveryFormOfAnAddressIsOneOrigin(t *testing.T) {
	for want, forms := range map[string][]string{
		"github.com/ada/shop": {
			"git@github.com:ada/shop.git", "github.com:/ada/shop", "https://github.com/ada/shop", "https://github.com/ada/shop.git/",
			"https://ada:secret@www.GitHub.com/Ada/Shop.git?token=secret", "ssh://git@ssh.github.com:443/ada/shop.git", "git://github.com/ada/shop",
		},
		"github.com/ada/shop2":        {"git@github.com:ada/shop2.git"},
		"gitlab.com/ada/shop":         {"ssh://git@altssh.gitlab.com:443/ada/shop.git"},
		"dev.azure.com/firm/web/shop": {"git@ssh.dev.azure.com:v3/firm/web/shop", "https://firm@dev.azure.com/firm/web/_git/shop"},
		"git.example.com/web/shop":    {"ssh://git@git.example.com:7999/web/shop.git", "https://git.example.com/scm/web/shop.git"},
		"::1/shop":                    {"git@[::1]:shop.git", "ssh://[::1]:22/shop"},
		"/nowhere/Shop":               {"/nowhere/Shop.git", "file:///nowhere/Shop/", "/nowhere/Shop/.git", "../Shop"},
		"/nowhere/a:b":                {"/nowhere/a:b"},
	} {
		for _, form := range forms {
			equal(t, form, plainAddress(form, "/nowhere/clone"), want)
		}
	}
}

func TestTheOriginNamesTheRemoteAndThePlaceInIt(t *testing.T) {
	w := newWorld(t)
	w.sh(`repo none; repo p; mkdir -p p/web/.oharness/memory; repo renamed; repo alias
		git -C p remote add upstream git@example.com:bob/shop; git -C p remote add origin git@example.com:ada/shop
		git -C renamed remote add hub https://example.com/ada/shop
		git -C alias remote add origin ex:ada/shop; git -C alias config url.https://example.com/.insteadOf ex:`)
	const shop = "example.com/ada/shop\n"
	for dir, want := range map[string]string{"none": "", "p": shop, "p/web": shop + "web", "renamed": shop, "alias": shop} {
		equal(t, "the origin of "+dir, w.vault(dir).Options().Origin().Name, want)
	}
}
