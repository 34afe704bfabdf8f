// Wraps the toolkit's cuda.h. CUDA 13 gave some calls new signatures, and gorgonia.org/cu needs the
// old ones, which drivers still export.
#pragma once
#include_next <cuda.h>

#if CUDA_VERSION < 12000
#error "the GPU build needs the headers of CUDA 12 or later"
#elif CUDA_VERSION >= 13000
#undef cuCtxCreate
#undef cuDeviceGetUuid
#undef cuEventElapsedTime
#undef cuGraphAddDependencies
#undef cuGraphGetEdges
#undef cuMemAdvise
#undef cuMemPrefetchAsync
#define cuCtxCreate cuCtxCreate_v2
CUresult cuCtxCreate(CUcontext*, unsigned, CUdevice);
CUresult cuDeviceGetUuid(CUuuid*, CUdevice);
CUresult cuEventElapsedTime(float*, CUevent, CUevent);
CUresult cuGraphAddDependencies(CUgraph, const CUgraphNode*, const CUgraphNode*, size_t);
CUresult cuGraphGetEdges(CUgraph, CUgraphNode*, CUgraphNode*, size_t*);
CUresult cuMemAdvise(CUdeviceptr, size_t, CUmem_advise, CUdevice);
CUresult cuMemPrefetchAsync(CUdeviceptr, size_t, CUdevice, CUstream);
#endif
