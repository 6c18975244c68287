package settings

import (
	"testing"

	"ohmem/sync"
)

func TestAnEverydayWordIsACloudFolderOnlyWhereTheServicePutsIt(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for path, want := range map[string]string{
		"/mnt/nas/Box/store": "", "/home/ada/Box/store": "", "/Users/ada/src/Box": "", "/mnt/MEGA/store": "",
		"/mnt/c/Users/ada/Box/store": "Box", "/Users/ada/Library/CloudStorage/Box-Box/store": "Box", "/home/ada/MEGA/store": "MEGA",
	} {
		equal(t, path, CloudService(path), want)
	}
}

func TestARefusedStoreIsToldWhichFolderNameRefusedIt(t *testing.T) {
	w := newWorld(t)
	_, _, err := NewAccount("", sync.Remote{URL: "file://" + w.path("Box/store"), User: "ada"})
	w.ok(err)
	_, _, err = NewAccount("", sync.Remote{URL: "file://" + w.path("dropbox/store"), User: "ada"})
	w.explains(err, ErrCloud, "going by the name of "+w.path("dropbox")+":", "give it another name")
}
