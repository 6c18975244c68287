package settings

import (
	"fmt"
	"path/filepath"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// cloudFolders are the folders that these services make, on Linux, macOS and Windows. A pattern in
// lower case matches any case; the others are everyday words, and match only as written.
var cloudFolders = map[string][]string{
	"Dropbox":      {"dropbox", "dropbox (*)", "* dropbox", "Dropbox-*"},
	"iCloud Drive": {"icloud drive", "iclouddrive", "mobile documents", "com~apple~clouddocs"},
	"Google Drive": {"google?drive", "googledrive", "GoogleDrive-*", "google-drive:*", "my drive"},
	"OneDrive":     {"onedrive", "onedrive - *", "OneDrive-*"},
	"Box":          {"Box", "Box-Box", "box sync", "box drive"},
	"pCloud":       {"pcloud", "pclouddrive", "pcloud drive", "pcloud sync"},
	"MEGA":         {"MEGA", "megasync"},
}

// CloudService names the file-sync service whose folder holds an absolute path, or returns "".
func CloudService(path string) string {
	for folder := range strings.SplitSeq(paths.Resolve(path), "/") {
		lower := strings.ToLower(folder)
		for service, patterns := range cloudFolders {
			for _, pattern := range patterns {
				exact, _ := filepath.Match(pattern, folder)
				if folded, _ := filepath.Match(pattern, lower); exact || folded {
					return service
				}
			}
		}
	}
	return ""
}

// CheckLocation refuses a home that a file-sync service would copy: two machines would then share
// one cache and its baselines.
func (h *Home) CheckLocation() error {
	if service := CloudService(h.StatesDir()); service != "" {
		return hint.With(fmt.Errorf("the state directory %s is %w: %s would damage the cache", h.StatesDir(), ErrCloud, service),
			"set OHARNESS_HOME to a directory that %s does not sync", service)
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
		if service := CloudService(dir); service != "" {
			return hint.With(fmt.Errorf("the store %s is %w: through %s, two machines could overwrite each other's writes", r.URL, ErrCloud, service),
				"use a disk or network share that every machine mounts, a bucket, or a git host")
		}
	}
	return nil
}
