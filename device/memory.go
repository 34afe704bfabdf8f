package device

import (
	"fmt"
	"math"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"
)

// freeMemory is the main memory that this process can still take: what the machine has available, within
// any limit of its container or its batch job.
func freeMemory() (int64, error) {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return 0, fmt.Errorf("cannot tell how much memory is free: %w", err)
	}
	var own runtime.MemStats
	runtime.ReadMemStats(&own)
	free := min(int64(machine.Available+own.HeapIdle-own.HeapReleased), addressSpaceLeft())
	if limit, err := memlimit.FromCgroup(); err == nil {
		free = min(free, int64(min(limit, math.MaxInt64))-int64(own.HeapInuse))
	}
	return free, nil
}

// Roomy reports whether this process holds less than a third of the main memory that it could have. It may then
// keep what it would otherwise work out again. Garbage can double what it holds, and other programs need room too.
func Roomy() bool {
	free, err := freeMemory()
	var own runtime.MemStats
	runtime.ReadMemStats(&own)
	return err == nil && 2*int64(own.HeapInuse) < free
}
