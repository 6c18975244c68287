package main

import (
	"path/filepath"
	"regexp"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
)

var revisionForm = regexp.MustCompile(`^[0-9a-f]{4,32}$`)

// notePath turns a NOTE argument into a path relative to the memory directory. The argument is that
// already, or a path from the working directory that leads into it. ".md" may be left off.
func notePath(memory, cwd, arg string) (string, error) {
	name := filepath.Clean(arg)
	if !isMarkdown(name) {
		name += ".md"
	}
	fromCwd := name
	if !filepath.IsAbs(name) {
		fromCwd = filepath.Join(paths.Resolve(cwd), name)
	}
	inside, err := filepath.Rel(paths.Resolve(memory), filepath.Join(paths.Resolve(filepath.Dir(fromCwd)), filepath.Base(fromCwd)))
	leadsIn := err == nil && filepath.IsLocal(inside)
	spelledFromCwd := !filepath.IsLocal(name) || strings.HasPrefix(arg, "./")
	if leadsIn && (spelledFromCwd || paths.Exists(fromCwd) || !paths.Exists(filepath.Join(memory, name))) {
		name = inside
	}
	switch {
	case !filepath.IsLocal(name):
		return "", usagef("%s is outside %s; for another project's notes, use -C", arg, memory)
	case !sync.IsNote(name) && !sync.IsSibling(name):
		return "", usagef("%q is not a note: no part of a note's path starts with a dot", arg)
	}
	return name, nil
}

// splitRevision parts NOTE@REV. A name may contain @ too, but then it ends in ".md".
func splitRevision(arg string) (string, sync.RevisionID, error) {
	at := strings.LastIndexByte(arg, '@')
	if at <= 0 || isMarkdown(arg) {
		return arg, "", nil
	}
	id, err := revisionID(arg[at+1:])
	if err != nil && !isMarkdown(arg[:at]) {
		return arg, "", nil
	}
	return arg[:at], id, err
}

func revisionID(arg string) (sync.RevisionID, error) {
	id := strings.ToLower(arg)
	if !revisionForm.MatchString(id) {
		return "", usagef("%q is not a revision: give 4 or more hex digits of an id that `ohmem log` shows", arg)
	}
	return sync.RevisionID(id), nil
}

func isMarkdown(name string) bool { return strings.EqualFold(filepath.Ext(name), ".md") }
