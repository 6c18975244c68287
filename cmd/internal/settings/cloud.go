package settings

import (
	"fmt"
	"regexp"
)

// cloudFolders match the folders that these services make, on Linux, macOS and Windows.
var cloudFolders = []struct{ service, pattern string }{
	{"Dropbox", `Dropbox( \([^/]*\))?|[^/]+ Dropbox|CloudStorage/Dropbox[^/]*`},
	{"iCloud Drive", `iCloud ?Drive|Library/Mobile Documents|com~apple~CloudDocs`},
	{"Google Drive", `Google[ _-]?Drive|My Drive|CloudStorage/GoogleDrive[^/]*|google-drive:[^/]*`},
	{"OneDrive", `OneDrive( - [^/]*)?|CloudStorage/OneDrive[^/]*`},
	{"Box", `(?-i:Box)|Box (Sync|Drive)|CloudStorage/Box[^/]*`},
	{"pCloud", `pCloud ?(Drive|Sync)?|CloudStorage/pCloud[^/]*`},
	{"MEGA", `(?-i:MEGA)|MEGAsync`},
}

// CloudService names the file-sync service whose folder holds an absolute path, or returns "".
func CloudService(path string) string {
	path = resolve(path) + "/"
	for _, c := range cloudFolders {
		if regexp.MustCompile(`(?i)/(` + c.pattern + `)/`).MatchString(path) {
			return c.service
		}
	}
	return ""
}

// CheckLocation refuses a home that a file-sync service would copy: two machines would then share
// one cache and its baselines.
func (h *Home) CheckLocation() error {
	if service := CloudService(h.StatesDir()); service != "" {
		return hint(fmt.Errorf("the state directory %s is %w: %s would damage the cache", h.StatesDir(), ErrCloud, service),
			"set OHARNESS_HOME to a directory that %s does not sync", service)
	}
	return nil
}
