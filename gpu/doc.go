// Package gpu runs graphs on NVIDIA cards, through gorgonia.org/cu and the kernels of package
// kernels. It is empty without the build tag gpu; gpu.mk sets what that tag needs.
//
// Open lays a session out twice: once to list its buffers, which it then takes from the card's
// arena, and once with their addresses. It uploads what the card lacks of the data set (residents.go)
// and compiles the tape into programs. Batches gather on the host and go up many at once (batch.go),
// a CUDA graph runs up to 16 of them (replayer.go), and nothing comes back until it is asked for.
// Grids are sized for the session's capacity, and kernels read the batch's real size from device
// memory. Which arguments are marked [in] and [out] decides which launches are merged (fuse.go), and
// which may run at once.
//
// To add an operation:
//
//  1. If it keeps to one row, write it as a task (kernels/row.cuh), and list it in kernels/chain.cu
//     and fuse.go. If not, write its kernels in a new file of kernels/, with the macros of
//     common.cuh. Use no float atomics: leave partial sums of a parameter's gradient. Run `make fatbin`.
//  2. In a new file here, write a method of compiler that launches the forward work and returns a
//     function that launches the backward work. layernorm.go and lstm.go are short examples.
//  3. Name it in compiler.operation, add cases to ops/conformance and run `make test-cuda`.
package gpu
