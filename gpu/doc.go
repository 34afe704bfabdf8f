// Package gpu runs graphs on NVIDIA cards, through gorgonia.org/cu and the kernels of package
// kernels. It is empty without the build tag gpu; gpu.mk sets what that tag needs.
//
// Open uploads the data set and compiles the tape into two CUDA graphs, one to predict and one to
// train. A batch then costs one small upload and one replay, and nothing comes back until it is
// asked for. Grids are sized for the session's capacity, and kernels read the batch's real size
// from device memory. Launches that share no buffer may run at once: their order comes from which
// arguments are marked [in] and [out].
//
// To add an operation:
//
//  1. Write its kernels in a new file of kernels/, with the macros of common.cuh, and run
//     `make fatbin`. Use no float atomics: leave partial sums of a parameter's gradient.
//  2. In a new file here, write a method of compiler that launches the forward kernels and returns
//     a function that launches the backward ones. linear.go is a short example.
//  3. Name it in compiler.operation, add cases to ops/conformance and run `make test-cuda`.
package gpu
