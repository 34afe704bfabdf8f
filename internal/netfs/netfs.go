// Package netfs tells a network file system from a local one.
package netfs

// IsRemote reports whether other machines may share the file system of a path. In doubt it is false.
func IsRemote(path string) bool { return isRemote(path) }
