package bulk

import "golang.org/x/sys/unix"

// populate only gives advice, so a refusal does no harm.
func populate(memory []byte) { _ = unix.Madvise(memory, unix.MADV_POPULATE_WRITE) }
