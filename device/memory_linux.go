package device

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// addressSpaceLeft is what ulimit -v leaves, which some batch systems set.
func addressSpaceLeft() int64 {
	var limit unix.Rlimit
	var pages int64
	sizes, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(sizes), &pages); err != nil || unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil {
		return math.MaxInt64
	}
	return int64(min(limit.Cur, math.MaxInt64)) - pages*int64(os.Getpagesize())
}
