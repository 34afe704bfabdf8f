// Package parallel shares independent tasks among the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Do calls do for 0 to tasks-1, and returns when all are done.
func Do(tasks int, do func(task int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(tasks, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
				do(task)
			}
		})
	}
	workers.Wait()
}
