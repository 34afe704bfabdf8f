// A libcuda.so.1 for tests, which runs the real kernel sources on the CPU.
//
// It takes every liberty that the driver's documentation allows. Queued work runs only when the host
// waits for it. Fresh memory holds NaNs. Every other replay runs a graph's launches, blocks, warps
// and lanes in the most reversed order that is legal, so a race changes the result.
//
// With "kernels off" it runs nothing and leaves the card's memory alone, so that only the host's work
// is left to time (bench/host).
//
// It cannot show the compiled GPU code, rounding in the card's fast functions, or speed.
#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "device.h"

using Clock = std::chrono::steady_clock;

struct CUctx_st {
  int retained;
};
struct CUmod_st {};
struct CUstream_st {
  std::vector<std::function<void()>> queue;
};
struct CUevent_st {
  unsigned flags;
  CUstream pendingOn;
  Clock::time_point reached;
};
struct CUgraphNode_st {
  emulator::Thread thread;
  dim3 grid;
  int threads;
  std::vector<size_t> after;
};
struct CUgraph_st {
  std::vector<CUgraphNode> nodes;
};
struct CUgraphExec_st {
  std::vector<CUgraphNode_st> nodes;
  bool reversed;
};

namespace {

struct Block {
  size_t bytes;
  CUcontext owner;
  bool pinned;
};

struct Fault {
  std::string call;
  long callsLeft;
  CUresult result;
};

std::mutex mutex;
bool started;
CUresult sticky;  // a kernel's failure spoils every later call
thread_local CUcontext current;
CUctx_st contexts[8];
std::map<CUdeviceptr, Block> blocks;
std::map<CUstream, CUcontext> streams;
Fault fault;

// Counts of calls and bytes, and the settings of the emulated machine.
std::map<std::string, long> numbers = {
    {"cards", 1}, {"version", 12090}, {"memory", 16l << 30}, {"processors", 132}};

void drain(CUstream stream) {
  for (auto& work : stream->queue) work();
  stream->queue.clear();
}

enum Needs { kNothing, kStart, kContext };

CUresult enter(const char* call, Needs needs) {
  numbers[call]++;
  if (fault.call == call && --fault.callsLeft == 0) {
    for (auto [stream, owner] : streams) drain(stream);  // no copy outlives a failed wait
    return fault.result;
  }
  if (needs >= kStart && !started) return CUDA_ERROR_NOT_INITIALIZED;
  if (needs == kContext && !(current && current->retained)) return CUDA_ERROR_INVALID_CONTEXT;
  return needs == kContext ? sticky : CUDA_SUCCESS;
}

const Block* holding(CUdeviceptr at, size_t bytes) {
  auto next = blocks.upper_bound(at);
  if (next == blocks.begin()) return nullptr;
  auto& [start, block] = *--next;
  return at + bytes <= start + block.bytes ? &block : nullptr;
}

bool onCard(CUdeviceptr at, size_t bytes) {
  const Block* block = holding(at, bytes);
  return block && !block->pinned && block->owner == current;
}

bool ours(CUstream stream) { return streams.count(stream) && streams[stream] == current; }
bool isCard(CUdevice card) { return card >= 0 && card < numbers["cards"]; }
// "small cards" has a bit for each card of a second, smaller model.
bool isSmall(CUdevice card) { return numbers["small cards"] >> card & 1; }
void* pointer(CUdeviceptr at) { return reinterpret_cast<void*>(at); }

CUresult allocate(CUdeviceptr* at, size_t bytes, bool pinned) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (!pinned && numbers["allocated"] + long(bytes) > numbers["memory"]) return CUDA_ERROR_OUT_OF_MEMORY;
  void* memory;
  if (posix_memalign(&memory, 256, bytes)) return CUDA_ERROR_OUT_OF_MEMORY;
  if (!numbers["kernels off"]) memset(memory, 0xff, bytes);
  *at = reinterpret_cast<CUdeviceptr>(memory);
  blocks[*at] = {bytes, current, pinned};
  numbers[pinned ? "pinned" : "allocated"] += bytes;
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr at, bool pinned) {
  if (!blocks.count(at) || blocks[at].pinned != pinned) return CUDA_ERROR_INVALID_VALUE;
  numbers[pinned ? "pinned" : "allocated"] -= blocks[at].bytes;
  blocks.erase(at);
  free(pointer(at));
  return CUDA_SUCCESS;
}

// What a copy from pageable memory costs the host: the driver passes it through a pinned buffer.
void stage(const void* from, size_t bytes) {
  static std::vector<char> buffer(1 << 20);
  for (size_t done = 0; done < bytes; done += buffer.size())
    memcpy(buffer.data(), static_cast<const char*>(from) + done, std::min(buffer.size(), bytes - done));
}

void replay(CUgraphExec graph) {
  const size_t count = graph->nodes.size();
  std::vector<bool> done(count);
  auto ready = [&](size_t i) {
    const auto& after = graph->nodes[i].after;
    return !done[i] && std::all_of(after.begin(), after.end(), [&](size_t j) { return done[j]; });
  };
  for (size_t turn = 0; turn < count && !sticky; turn++) {
    size_t next = graph->reversed ? count - 1 : turn;
    while (!ready(next)) next--;
    const CUgraphNode_st& node = graph->nodes[next];
    const long number = ++numbers["kernels"];
    if (number == numbers["failing kernel"]) {
      sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    } else if (number != numbers["skipped kernel"] &&
               !emulator::run(node.thread, node.grid, node.threads, graph->reversed)) {
      sticky = CUDA_ERROR_LAUNCH_FAILED;
    }
    done[next] = true;
  }
  graph->reversed = !graph->reversed;
}

template <typename T, typename Value>
CUresult answer(T* to, Value value) {
  *to = value;
  return CUDA_SUCCESS;
}

template <typename T>
CUresult create(T** to, T value) {
  numbers["handles"]++;
  return answer(to, new T(value));
}

template <typename T>
CUresult destroy(T* handle) {
  numbers["handles"]--;
  delete handle;
  return CUDA_SUCCESS;
}

}  // namespace

#define ENTER(needs)           \
  std::lock_guard lock(mutex); \
  if (CUresult result = enter(__func__, needs)) return result
#define REQUIRE(holds, error) \
  if (!(holds)) return CUDA_ERROR_##error

extern "C" {

// Tests reach these through gpu/emulator.

long emulatorGet(const char* name) {
  std::lock_guard lock(mutex);
  return numbers[name];
}

void emulatorSet(const char* name, long value) {
  std::lock_guard lock(mutex);
  numbers[name] = value;
}

void emulatorFail(const char* call, long nth, int result) {
  std::lock_guard lock(mutex);
  fault = {call, nth, CUresult(result)};
  sticky = CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  ENTER(kNothing);
  REQUIRE(flags == 0, INVALID_VALUE);
  REQUIRE(numbers["cards"] > 0, NO_DEVICE);
  return answer(&started, true);
}

CUresult cuDriverGetVersion(int* version) {
  ENTER(kNothing);
  return answer(version, numbers["version"]);
}

CUresult cuDeviceGetCount(int* count) {
  ENTER(kStart);
  return answer(count, numbers["cards"]);
}

CUresult cuDeviceGet(CUdevice* card, int ordinal) {
  ENTER(kStart);
  REQUIRE(isCard(ordinal), INVALID_DEVICE);
  return answer(card, ordinal);
}

CUresult cuDeviceGetName(char* name, int length, CUdevice card) {
  ENTER(kStart);
  strncpy(name, isSmall(card) ? "small emulator, not a GPU" : "emulator, not a GPU", length);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice card) {
  ENTER(kStart);
  REQUIRE(attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, NOT_SUPPORTED);
  return answer(value, numbers["processors"] / (isSmall(card) ? 4 : 1));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice card) {
  ENTER(kStart);
  contexts[card].retained++;
  return answer(context, &contexts[card]);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) {
  ENTER(kStart);
  REQUIRE(contexts[card].retained-- > 0, INVALID_CONTEXT);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER(kStart);
  return answer(&current, context);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  ENTER(kContext);
  REQUIRE(memcmp(image, "\x50\xed\x55\xba", 4) == 0, INVALID_IMAGE);  // a fatbin's mark
  static CUmod_st only;
  return answer(module, &only);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  ENTER(kContext);
  REQUIRE(emulator::find(name), NOT_FOUND);
  return answer(function, CUfunction(emulator::find(name)));
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) {
  ENTER(kContext);
  return answer(value, 0);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* count, CUfunction, int, size_t) {
  ENTER(kContext);
  return answer(count, 1);
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  ENTER(kContext);
  *total = numbers["memory"];
  return answer(free, std::max(numbers["memory"] - numbers["allocated"], 0l));
}

CUresult cuMemAlloc(CUdeviceptr* at, size_t bytes) {
  ENTER(kContext);
  return allocate(at, bytes, false);
}

CUresult cuMemFree(CUdeviceptr at) {
  ENTER(kContext);
  return release(at, false);
}

CUresult cuMemHostAlloc(void** at, size_t bytes, unsigned) {
  ENTER(kContext);
  return allocate(reinterpret_cast<CUdeviceptr*>(at), bytes, true);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* at, void* host, unsigned flags) {
  ENTER(kContext);
  REQUIRE(flags == 0 && holding(CUdeviceptr(host), 1), INVALID_VALUE);
  return answer(at, CUdeviceptr(host));
}

CUresult cuMemFreeHost(void* at) {
  ENTER(kContext);
  return release(CUdeviceptr(at), true);
}

CUresult cuMemsetD8Async(CUdeviceptr at, unsigned char value, size_t bytes, CUstream stream) {
  ENTER(kContext);
  REQUIRE(ours(stream) && onCard(at, bytes), INVALID_VALUE);
  if (!numbers["kernels off"]) stream->queue.push_back([=] { memset(pointer(at), value, bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  ENTER(kContext);
  REQUIRE(ours(stream) && onCard(to, bytes), INVALID_VALUE);
  numbers[holding(CUdeviceptr(from), bytes) ? "pinned bytes up" : "pageable bytes up"] += bytes;
  if (numbers["kernels off"]) stage(from, bytes);
  else stream->queue.push_back([=] { memcpy(pointer(to), from, bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER(kContext);
  REQUIRE(ours(stream) && onCard(from, bytes), INVALID_VALUE);
  numbers["bytes down"] += bytes;
  if (numbers["kernels off"]) memset(to, 0x3c, bytes);  // small numbers, as floats or doubles
  else stream->queue.push_back([=] { memcpy(to, pointer(from), bytes); });
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  ENTER(kContext);
  create(stream, {});
  return answer(&streams[*stream], current);
}

CUresult cuStreamDestroy(CUstream stream) {
  ENTER(kContext);
  REQUIRE(ours(stream), INVALID_HANDLE);
  drain(stream);
  streams.erase(stream);
  return destroy(stream);
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  ENTER(kContext);
  return create(event, {flags, nullptr, {}});
}

CUresult cuEventDestroy(CUevent event) {
  ENTER(kContext);
  if (event->pendingOn) drain(event->pendingOn);
  return destroy(event);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER(kContext);
  REQUIRE(event && ours(stream), INVALID_HANDLE);
  event->pendingOn = stream;
  stream->queue.push_back([=] { event->pendingOn = nullptr, event->reached = Clock::now(); });
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  ENTER(kContext);
  if (event->pendingOn) drain(event->pendingOn);
  return sticky;
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  ENTER(kContext);
  REQUIRE(!((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING), INVALID_HANDLE);
  REQUIRE(!start->pendingOn && !end->pendingOn, NOT_READY);
  return answer(milliseconds,
                std::chrono::duration<float, std::milli>(end->reached - start->reached).count());
}

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  ENTER(kContext);
  REQUIRE(flags == 0, INVALID_VALUE);
  return create(graph, {});
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t afterCount,
                              const CUDA_KERNEL_NODE_PARAMS* p) {
  ENTER(kContext);
  const auto* kernel = reinterpret_cast<const emulator::Kernel*>(p->func);
  REQUIRE(p->gridDimX - 1 < 0x7fffffff && p->gridDimY - 1 < 65535 && p->gridDimZ - 1 < 65535, INVALID_VALUE);
  REQUIRE(p->blockDimX - 1 < unsigned(kernel->mostThreads) && p->kernelParams && !p->extra, INVALID_VALUE);
  REQUIRE(std::set(after, after + afterCount).size() == afterCount, INVALID_VALUE);
  REQUIRE(p->blockDimX % 32 == 0 && p->blockDimY * p->blockDimZ == 1 && !p->sharedMemBytes, NOT_SUPPORTED);
  std::vector<size_t> indices;
  for (size_t i = 0; i < afterCount; i++) {
    indices.push_back(std::find(graph->nodes.begin(), graph->nodes.end(), after[i]) - graph->nodes.begin());
    REQUIRE(indices.back() < graph->nodes.size(), INVALID_VALUE);
  }
  create(
      node,
      {kernel->bind(p->kernelParams), {p->gridDimX, p->gridDimY, p->gridDimZ}, int(p->blockDimX), indices});
  graph->nodes.push_back(*node);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  ENTER(kContext);
  for (CUgraphNode node : graph->nodes) destroy(node);
  return destroy(graph);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* exec, CUgraph graph, unsigned long long) {
  ENTER(kContext);
  create(exec, {{}, false});
  for (CUgraphNode node : graph->nodes) (*exec)->nodes.push_back(*node);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
  ENTER(kContext);
  REQUIRE(exec && ours(stream), INVALID_VALUE);
  if (!numbers["kernels off"]) stream->queue.push_back([=] { replay(exec); });
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec exec) {
  ENTER(kContext);
  return destroy(exec);
}

}  // extern "C"
