//go:build !linux && !darwin && !windows

package netfs

func isRemote(string) bool { return false }
