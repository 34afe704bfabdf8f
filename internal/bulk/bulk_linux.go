package bulk

import "golang.org/x/sys/unix"

// populate only gives advice, so a refusal does no harm.
func populate(memory []byte) {
	const hugePage = 2 << 20
	if len(memory) >= hugePage {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
	}
	_ = unix.Madvise(memory, unix.MADV_POPULATE_WRITE)
}
