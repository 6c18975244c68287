package settings

import "testing"

func TestAProjectIsCalledWhatItsHostOrItsFolderCallsIt(t *testing.T) {
	w := newWorld(t)
	w.sh(`mkdir -p loose hosted/api/.oharness/memory; git init -q hosted; git init -q lonely; git init -q near
		git -C hosted remote add origin git@git.invalid:ada/shop.git; git -C near remote add origin ../lonely`)
	for dir, want := range map[string]string{"loose": "loose", "hosted": "shop", "hosted/api": "shop/api", "lonely": "lonely", "near": "near"} {
		equal(t, dir, w.vault(dir).labelledOrigin().Label, want)
	}
}
