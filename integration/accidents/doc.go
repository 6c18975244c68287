// Package accidents tests the built binary against what goes wrong around it: deleted folders, lost
// caches, restored stores and wrong sign-ins, and the commands that undo or erase.
package accidents
