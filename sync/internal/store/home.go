package store

import (
	"context"
	"path"
)

// A Home is one user's part of a bucket, folder or repository: everything below users/USER/.
type Home interface {
	// Open returns the Store of a project. It makes no request.
	Open(project string) Store

	// Projects returns the projects that have been written to, and so proves read access.
	Projects(ctx context.Context) ([]string, error)

	// Users returns everyone who has written to the same storage. Credentials may not allow it.
	Users(ctx context.Context) ([]string, error)

	// ProbeWrites proves write access and compare-and-swap, and leaves nothing behind.
	ProbeWrites(ctx context.Context) error
}

// ManifestKey is where every back end keeps the manifest.
const ManifestKey Key = "manifest.json"

// UsersDir holds one folder for each user, at the top of the storage.
const UsersDir = "users"

// UserDir returns the path of a user's Home, from the top of the storage.
func UserDir(user string) string { return path.Join(UsersDir, user) }

// ProjectsDir returns the path that holds one folder for each project of a user.
func ProjectsDir(user string) string { return path.Join(UserDir(user), "projects") }

// MemoryDir returns the path that a project's keys start from.
func MemoryDir(user, project string) string { return path.Join(ProjectsDir(user), project, "memory") }
