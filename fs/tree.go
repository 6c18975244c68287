//go:build linux

package fs

import (
	"iter"
	"slices"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// A node is what the kernel holds as one inode. A file's node stands for one backing inode, so each
// version that check-out installs has a page cache of its own. A folder's node stands for its path.
type node struct {
	id       uint64
	lookups  uint64 // the kernel's references
	info            // as last seen
	pages    pages
	unlinked bool // through the mount, so a request that comes now began before that or holds the file
	names    []*entry
	children map[string]*entry
	handles  []*handle
	waiting  []*turn // to open it, oldest first
}

func (n *node) isDir() bool { return n.kind == unix.S_IFDIR }

func (n *node) is(id identity) bool {
	return n.identity == id || n.isDir() && id.kind == unix.S_IFDIR
}

// An entry is a name by which the kernel may know a node. It follows renames.
type entry struct {
	parent *node // nil once removed
	name   string
	node   *node
}

// path is false once the entry, or a folder above it, has been removed.
func (e *entry) path() (string, bool) {
	if e == nil || e.parent == nil {
		return "", false
	}
	dir, ok := e.parent.path()
	return join(dir, e.name), ok
}

// path is that of the node's first name.
func (n *node) path() (string, bool) {
	if len(n.names) == 0 {
		return "", n.id == fuse.FUSE_ROOT_ID
	}
	return n.names[0].path()
}

func (n *node) paths() iter.Seq[string] {
	return func(yield func(string) bool) {
		if n.id == fuse.FUSE_ROOT_ID {
			yield("")
		}
		for _, e := range n.names {
			if path, ok := e.path(); ok && !yield(path) {
				return
			}
		}
	}
}

// A tree mirrors the kernel's inodes and names, which may be behind the disk's.
type tree struct {
	root   *node
	nodes  map[uint64]*node
	files  map[identity]*node
	lastID uint64
}

func newTree(root info) *tree {
	t := &tree{nodes: map[uint64]*node{}, files: map[identity]*node{}}
	t.root = t.add(root)
	t.root.lookups = 1
	return t
}

// add makes a node without a name. Ids are never used again.
func (t *tree) add(i info) *node {
	t.lastID++
	n := &node{id: t.lastID, info: i}
	if n.isDir() {
		n.children = map[string]*entry{}
	} else {
		t.files[n.identity] = n
	}
	t.nodes[n.id] = n
	return n
}

// place records that a name leads to the file i.
func (t *tree) place(parent *node, name string, i info) *entry {
	if e := parent.children[name]; e != nil && e.node.is(i.identity) {
		return e
	}
	parent.remove(name)
	n := t.files[i.identity]
	if n == nil {
		n = t.add(i)
	}
	e := &entry{node: n}
	n.names, n.unlinked = append(n.names, e), false
	parent.adopt(name, e)
	return e
}

func (n *node) adopt(name string, e *entry) {
	if e != nil {
		e.parent, e.name = n, name
		n.children[name] = e
	}
}

func (n *node) remove(name string) {
	if e := n.children[name]; e != nil {
		delete(n.children, name)
		e.parent = nil
		e.node.names = without(e.node.names, e)
	}
}

func (n *node) unlink(name string) {
	if e := n.children[name]; e != nil {
		n.remove(name)
		e.node.unlinked = len(e.node.names) == 0
	}
}

func (n *node) move(name string, to *node, newName string, exchange bool) {
	moved, displaced := n.children[name], to.children[newName]
	delete(n.children, name)
	if exchange {
		delete(to.children, newName)
		n.adopt(name, displaced)
	} else {
		to.unlink(newName)
	}
	to.adopt(newName, moved)
}

// prune drops a node that neither the kernel nor a handle refers to.
func (t *tree) prune(n *node) {
	if n.lookups > 0 || len(n.handles) > 0 {
		return
	}
	for len(n.names) > 0 {
		n.names[0].parent.remove(n.names[0].name)
	}
	for name := range n.children {
		n.remove(name)
	}
	delete(t.nodes, n.id)
	if t.files[n.identity] == n {
		delete(t.files, n.identity)
	}
}

// descend returns the known folders on the way to a path, and its node if that is known too.
func (t *tree) descend(path string) (above []*node, n *node) {
	if path == "" {
		return nil, t.root
	}
	n = t.root
	for name := range strings.SplitSeq(path, "/") {
		above = append(above, n)
		e := n.children[name]
		if e == nil {
			return above, nil
		}
		n = e.node
	}
	return above, n
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
