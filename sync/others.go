package sync

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
)

// An OtherKind is why something is not a note.
type OtherKind string

// The kinds. More may be added.
const (
	OtherSymlink OtherKind = "symlink"      // to a note, a folder or anything else
	OtherHidden  OtherKind = "hidden"       // its name starts with a dot; a folder stands for all that it holds
	OtherFormat  OtherKind = "not_markdown" // an image or JSON, say
)

// An OtherFile lies among notes and is not one, so it is neither synced nor imported.
type OtherFile struct {
	Path string    `json:"path"`
	Kind OtherKind `json:"kind"`
}

// OtherFiles lists, by path, what the memory directory holds besides notes and their folders, but for
// temporary files. It reads every folder, which is why it is no part of [Vault.Status]. That tells of the
// Markdown files that do not sync, and of folders that cannot be read. The list is never nil.
func (v *Vault) OtherFiles() []OtherFile {
	v.dir.mu.Lock()
	defer v.dir.mu.Unlock()
	others := append([]OtherFile{}, otherFiles(v.dir.Dir, "")...)
	slices.SortFunc(others, func(a, b OtherFile) int { return strings.Compare(a.Path, b.Path) })
	return others
}

func otherFiles(dir *disk.Dir, folder string) (others []OtherFile) {
	entries, _ := dir.List(folder)
	for _, entry := range entries {
		file, mode := path.Join(folder, entry.Name), entry.Stat.Mode
		switch {
		case mode.IsDir() && note.IsVisible(file):
			others = append(others, otherFiles(dir, file)...)
		case !mode.IsRegular() || !note.IsMarkdown(file):
			others = appendOther(others, file, mode)
		}
	}
	return others
}

// appendOther adds a file that is not a note to a list, unless nobody would miss it.
func appendOther(others []OtherFile, file string, mode fs.FileMode) []OtherFile {
	switch {
	case isIncidental(path.Base(file)):
		return others
	case !note.IsVisible(file):
		return append(others, OtherFile{file, OtherHidden})
	case mode.Type() == fs.ModeSymlink:
		return append(others, OtherFile{file, OtherSymlink})
	}
	return append(others, OtherFile{file, OtherFormat})
}

// incidental are the names of files that programs make for themselves. Nothing depends on the list but
// whether a file is mentioned.
var incidental = []string{
	"*~", "#*#", ".#*", ".*.sw?", "4913", "*.kate-swp", "*.crswap", ".~lock.*#", // editors' backups and locks
	"*.tmp", "*.tmp.[0-9]*", ".goutputstream-*", "*___jb_???___", // saves in the making
	".DS_Store", "._*", "Thumbs.db", "desktop.ini", "*:Zone.Identifier", ".nfs*", ".fuse_hidden*", // desktops and file systems
	".git", ".gitignore", ".gitattributes", ".gitkeep",
}

func isIncidental(name string) bool {
	return note.IsStaged(name) || slices.ContainsFunc(incidental, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
