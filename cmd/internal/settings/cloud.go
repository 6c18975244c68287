package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// cloudFolders are the folders that these services make, on Linux, macOS and Windows. A pattern in
// lower case matches any case; the others match only as written.
var cloudFolders = map[string][]string{
	"Dropbox":      {"dropbox", "dropbox (*)", "* dropbox", "Dropbox-*"},
	"iCloud Drive": {"icloud drive", "iclouddrive", "mobile documents", "com~apple~clouddocs"},
	"Google Drive": {"google?drive", "googledrive", "GoogleDrive-*", "google-drive:*", "my drive"},
	"OneDrive":     {"onedrive", "onedrive - *", "OneDrive-*"},
	"Box":          {"Box-Box", "box sync", "box drive"},
	"pCloud":       {"pcloud", "pclouddrive", "pcloud drive", "pcloud sync"},
	"MEGA":         {"megasync"},
}

// A cloud is a folder that a file-sync service seems to keep. Only its name says so.
type cloud struct{ service, folder string }

// cloudAbove returns the cloud that holds a path whose links have been followed, if one does.
func cloudAbove(path string) (c cloud, found bool) {
	for _, folder := range paths.Upward(path, "/") {
		if service := serviceOf(folder); service != "" {
			c, found = cloud{service, folder}, true
		}
	}
	return c, found
}

func serviceOf(folder string) string {
	parent, name := filepath.Dir(folder), filepath.Base(folder)
	// These two are everyday words, and count only where the service puts them. Box has no client for Linux.
	macOrWindowsHome := filepath.Base(filepath.Dir(parent)) == "Users"
	if name == "Box" && macOrWindowsHome || name == "MEGA" && (macOrWindowsHome || parent == paths.Resolve(os.Getenv("HOME"))) {
		return name
	}
	for service, patterns := range cloudFolders {
		for _, pattern := range patterns {
			exact, _ := filepath.Match(pattern, name)
			if folded, _ := filepath.Match(pattern, strings.ToLower(name)); exact || folded {
				return service
			}
		}
	}
	return ""
}

// refusal says what the guess rests on, and gives a way out for when it is wrong.
func (c cloud) refusal(what, harm, next string) error {
	err := fmt.Errorf("%s seems to be %w, going by the name of %s: %s %s", what, ErrCloud, c.folder, c.service, harm)
	return hint.With(err, "%s; if %s does not sync that folder, give it another name", next, c.service)
}

// CloudService names the file-sync service whose folder holds an absolute path, or returns "".
func CloudService(path string) string {
	c, _ := cloudAbove(paths.Resolve(path))
	return c.service
}

// CheckLocation refuses a home that a file-sync service would copy: two machines would then share
// one cache and its baselines.
func (h *Home) CheckLocation() error {
	if c, found := cloudAbove(paths.Resolve(h.StatesDir())); found {
		return c.refusal("the state directory "+h.StatesDir(), "would damage the cache", "set OHARNESS_HOME to a directory outside it")
	}
	return nil
}

// checkStore refuses a folder store that a file-sync service would copy, since locks do not travel, and
// one among the notes, whose objects would be synced as notes without end.
func checkStore(r sync.Remote) error {
	if dir, ok := strings.CutPrefix(strings.TrimPrefix(r.URL, "git+"), "file://"); ok {
		if strings.Contains(dir+"/", "/"+dotDir+"/memory/") {
			return hint.With(fmt.Errorf("the store %s is inside a memory directory", r.URL), "use a folder outside it")
		}
		if c, found := cloudAbove(resolveOnShare(dir)); found {
			return c.refusal("the store "+r.URL, "would let two machines overwrite each other's writes",
				"use a disk or network share that every machine mounts, a bucket, or a git host")
		}
	}
	return nil
}

// linkPatience is short because every command reads the settings, even one that never uses the store.
const linkPatience = time.Second

// resolving keeps a hung share from taking a thread each time that it is asked.
var resolving singleflight.Group

// resolveOnShare follows the links in a path, or returns it as written if its disk does not answer.
func resolveOnShare(path string) string {
	select {
	case resolved := <-resolving.DoChan(path, func() (any, error) { return paths.Resolve(path), nil }):
		return resolved.Val.(string)
	case <-time.After(linkPatience):
		return filepath.Join("/", path)
	}
}
