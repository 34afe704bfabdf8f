//go:build !linux

package bulk

func populate([]byte) {}
