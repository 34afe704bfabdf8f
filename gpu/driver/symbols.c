//go:build gpu

// Defines every driver symbol that the program refers to, so that it starts without a driver. They
// are hidden, or the driver's own calls could come back here.
#include <cuda.h>
#include <dlfcn.h>

#ifndef __x86_64__
#error "the GPU build is for linux/amd64"
#endif

// The calls that the back end makes. Each jumps through a slot that bindDriver fills.
#define FORWARDED(X) \
  X(cuCtxSetCurrent) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDeviceGetCount) X(cuDeviceGetName) \
  X(cuDevicePrimaryCtxRelease_v2) X(cuDevicePrimaryCtxRetain) X(cuDriverGetVersion) X(cuEventCreate) \
  X(cuEventDestroy_v2) X(cuEventElapsedTime) X(cuEventRecord) X(cuEventSynchronize) \
  X(cuFuncGetAttribute) X(cuGraphAddKernelNode_v2) X(cuGraphCreate) X(cuGraphDestroy) \
  X(cuGraphExecDestroy) X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuMemAlloc_v2) \
  X(cuMemFreeHost) X(cuMemFree_v2) X(cuMemGetInfo_v2) X(cuMemHostAlloc) \
  X(cuMemHostGetDevicePointer_v2) X(cuMemcpyDtoHAsync_v2) X(cuMemcpyHtoDAsync_v2) X(cuMemsetD8Async) \
  X(cuModuleGetFunction) X(cuModuleLoadData) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuStreamCreate) X(cuStreamDestroy_v2)

#define FORWARD(name)                                \
  __attribute__((used)) static void* slot_##name;    \
  __asm__(".pushsection .text\n.globl " #name "\n.hidden " #name "\n.type " #name ", @function\n" #name \
          ": jmp *slot_" #name "(%rip)\n.popsection");
FORWARDED(FORWARD)

// Returns NULL, or the first symbol that the library lacks.
const char* bindDriver(void* library) {
#define BIND(name) \
  if (!(slot_##name = dlsym(library, #name))) return #name;
  FORWARDED(BIND)
  return NULL;
}

CUresult startDriver(void* library) {
  CUresult (*start)(unsigned) = dlsym(library, "cuInit");
  return start ? start(0) : CUDA_ERROR_NOT_FOUND;
}

// gorgonia.org/cu calls this as the program starts, and exits if it fails.
__attribute__((visibility("hidden"))) CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }

// The rest of what gorgonia.org/cu wraps returns CUDA_ERROR_NOT_SUPPORTED.
__asm__(".pushsection .text\n.irp name"
        ",cuArray3DCreate_v2,cuArray3DGetDescriptor_v2,cuArrayCreate_v2,cuArrayDestroy"
        ",cuArrayGetDescriptor_v2,cuCtxCreate_v2,cuCtxDestroy_v2,cuCtxDisablePeerAccess"
        ",cuCtxEnablePeerAccess,cuCtxGetApiVersion,cuCtxGetCacheConfig,cuCtxGetCurrent,cuCtxGetDevice"
        ",cuCtxGetFlags,cuCtxGetLimit,cuCtxGetSharedMemConfig,cuCtxGetStreamPriorityRange,cuCtxPopCurrent_v2"
        ",cuCtxPushCurrent_v2,cuCtxResetPersistingL2Cache,cuCtxSetCacheConfig,cuCtxSetLimit"
        ",cuCtxSetSharedMemConfig,cuCtxSynchronize,cuDeviceCanAccessPeer,cuDeviceGetP2PAttribute"
        ",cuDeviceGetUuid,cuDevicePrimaryCtxGetState,cuDevicePrimaryCtxReset_v2,cuDevicePrimaryCtxSetFlags_v2"
        ",cuDeviceTotalMem_v2,cuEventQuery,cuFuncSetCacheConfig,cuFuncSetSharedMemConfig"
        ",cuGraphAddChildGraphNode,cuGraphAddDependencies,cuGraphAddEmptyNode,cuGraphAddHostNode"
        ",cuGraphAddMemcpyNode,cuGraphAddMemsetNode,cuGraphClone,cuGraphDestroyNode,cuGraphGetEdges"
        ",cuLaunchKernel,cuLinkAddData_v2,cuLinkAddFile_v2,cuLinkComplete,cuLinkCreate_v2,cuLinkDestroy"
        ",cuMemAdvise,cuMemAllocManaged,cuMemAllocPitch_v2,cuMemGetAddressRange_v2,cuMemPrefetchAsync"
        ",cuMemcpy,cuMemcpy2DAsync_v2,cuMemcpy2DUnaligned_v2,cuMemcpy2D_v2,cuMemcpy3DAsync_v2"
        ",cuMemcpy3DPeer,cuMemcpy3DPeerAsync,cuMemcpy3D_v2,cuMemcpyAsync,cuMemcpyAtoA_v2,cuMemcpyAtoD_v2"
        ",cuMemcpyAtoHAsync_v2,cuMemcpyAtoH_v2,cuMemcpyDtoA_v2,cuMemcpyDtoDAsync_v2,cuMemcpyDtoD_v2"
        ",cuMemcpyDtoH_v2,cuMemcpyHtoAAsync_v2,cuMemcpyHtoA_v2,cuMemcpyHtoD_v2,cuMemcpyPeer"
        ",cuMemcpyPeerAsync,cuMemsetD16Async,cuMemsetD16_v2,cuMemsetD2D16Async,cuMemsetD2D16_v2"
        ",cuMemsetD2D32Async,cuMemsetD2D32_v2,cuMemsetD2D8Async,cuMemsetD2D8_v2,cuMemsetD32Async"
        ",cuMemsetD32_v2,cuMemsetD8_v2,cuModuleGetGlobal_v2,cuModuleGetSurfRef,cuModuleGetTexRef"
        ",cuModuleLoad,cuModuleLoadDataEx,cuModuleLoadFatBinary,cuModuleUnload"
        ",cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,cuPointerGetAttribute,cuPointerSetAttribute"
        ",cuStreamAttachMemAsync,cuStreamCreateWithPriority,cuStreamGetFlags,cuStreamGetPriority"
        ",cuStreamQuery,cuStreamSynchronize,cuStreamWaitEvent,cuStreamWaitValue32_v2,cuStreamWriteValue32_v2"
        ",cuSurfRefGetArray,cuSurfRefSetArray,cuTexRefGetAddressMode,cuTexRefGetAddress_v2,cuTexRefGetArray"
        ",cuTexRefGetBorderColor,cuTexRefGetFilterMode,cuTexRefGetFlags,cuTexRefGetFormat"
        ",cuTexRefGetMaxAnisotropy,cuTexRefSetAddress2D_v3,cuTexRefSetAddressMode,cuTexRefSetAddress_v2"
        ",cuTexRefSetArray,cuTexRefSetBorderColor,cuTexRefSetFilterMode,cuTexRefSetFlags,cuTexRefSetFormat"
        ",cuTexRefSetMaxAnisotropy,cuTexRefSetMipmapFilterMode,cuTexRefSetMipmapLevelBias"
        ",cuTexRefSetMipmapLevelClamp"
        "\n.globl \\name\n.hidden \\name\n.type \\name, @function\n\\name:\n.endr\nmov $801, %eax\nret\n.popsection");
