//go:build gpu

package driver

/*
#include <cuda.h>
#include <stdlib.h>
*/
import "C"

import (
	"cmp"
	"unsafe"

	"gorgonia.org/cu"
)

// Node is one kernel launch in a graph.
type Node struct {
	Kernel  cu.Function
	Grid    [3]int
	Threads int
	Args    [][]byte // each as the kernel lays it out
	After   []int    // earlier nodes that must finish first, each named once
}

// Graph is a set of launches that the driver replays as one.
type Graph struct{ exec C.CUgraphExec }

// NewGraph builds a graph node by node. Capturing a stream would do the same, but restricts what
// other threads may call meanwhile.
func NewGraph(nodes []Node) (g Graph, err error) {
	var graph C.CUgraph
	if err := check(C.cuGraphCreate(&graph, 0)); err != nil {
		return g, err
	}
	defer func() { err = cmp.Or(err, check(C.cuGraphDestroy(graph))) }()
	handles := make([]C.CUgraphNode, len(nodes))
	for i, node := range nodes {
		if handles[i], err = addNode(graph, node, handles); err != nil {
			return g, err
		}
	}
	var exec C.CUgraphExec
	if err := check(C.cuGraphInstantiateWithFlags(&exec, graph, 0)); err != nil {
		return g, err
	}
	return Graph{exec}, nil
}

func addNode(graph C.CUgraph, node Node, handles []C.CUgraphNode) (handle C.CUgraphNode, err error) {
	args := (*unsafe.Pointer)(C.malloc(C.size_t(len(node.Args)) * C.size_t(unsafe.Sizeof(uintptr(0)))))
	defer C.free(unsafe.Pointer(args))
	for i, arg := range node.Args {
		copied := C.CBytes(arg)
		defer C.free(copied)
		// Written as a number, since the collector would inspect the garbage that a pointer replaces.
		unsafe.Slice((*uintptr)(unsafe.Pointer(args)), len(node.Args))[i] = uintptr(copied)
	}
	params := C.CUDA_KERNEL_NODE_PARAMS{
		_func:    *(*C.CUfunction)(unsafe.Pointer(&node.Kernel)), // cu keeps the handle private
		gridDimX: C.uint(node.Grid[0]), gridDimY: C.uint(node.Grid[1]), gridDimZ: C.uint(node.Grid[2]),
		blockDimX: C.uint(node.Threads), blockDimY: 1, blockDimZ: 1,
		kernelParams: args,
	}
	var after []C.CUgraphNode
	for _, i := range node.After {
		after = append(after, handles[i])
	}
	err = check(C.cuGraphAddKernelNode(&handle, graph, unsafe.SliceData(after), C.size_t(len(after)), &params))
	return handle, err
}

// Launch queues the graph on a stream.
func (g Graph) Launch(stream cu.Stream) error {
	return check(C.cuGraphLaunch(g.exec, C.CUstream(unsafe.Pointer(stream.C()))))
}

// Destroy frees the graph, if NewGraph made one.
func (g Graph) Destroy() error {
	if g.exec == nil {
		return nil
	}
	return check(C.cuGraphExecDestroy(g.exec))
}
