// Package released checks this version against the released one: the exported API has not changed
// incompatibly, the two binaries sync with each other, and one takes over from the other in place.
//
// It also checks that what earlier versions stored still opens. Each archive in testdata holds a home,
// a project and a store of each kind, as one version left them. After changing a format, add an archive
// and keep the others:
//
//	go test ./integration/released -record NAME
package released
