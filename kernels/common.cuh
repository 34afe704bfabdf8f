// What every kernel shares. The sources are CUDA C++ that also compiles for the emulator, so they
// declare kernels and shared memory through two macros and use no inline PTX.
//
// Indices are ints: the host refuses a buffer of 2^31 elements or more. Only the data set and the
// learners' state may be larger.
#pragma once

#ifdef __CUDACC__
#define KERNEL(name, threads, blocksPerProcessor, ...) \
  extern "C" __global__ void __launch_bounds__(threads, blocksPerProcessor) name(__VA_ARGS__)
#define SHARED(Type, name) __shared__ Type name
#define DEVICE __device__ __forceinline__
#else
#include "emulator/device.h"
#endif

constexpr int kWarp = 32;
constexpr int kThreads = 256;  // of a block, unless its kernel says otherwise

enum Mode { kPredict, kDifferentiate, kLearn };
enum Activation { kIdentity, kReLU, kSigmoid, kTanh };

// Step and a few words for each Window are all that the host uploads for a batch (batch.cu).
struct Step {
  unsigned long long seed;
  int rows, windows;
  Mode mode;
  unsigned serial;  // differs from step to step, and is never zero
  int logitsAt;     // where a prediction's first row goes
  float rate, decay, lossScale, correction1, correction2;
  float share;  // of the weights in their moving average, before the step
};

struct Window {
  int first;  // row in the batch
  int start;  // row in the data set
  int length, slot;
  bool load, save;
};

struct Batch {
  const Step* step;
  const Window* windows;
  int* source;    // (rows) each row's place in the data set
  float* loaded;  // (windows, stateWidth) a copy, so that no kernel reads what another saves
  float* state;   // (slots, stateWidth)
  int stateWidth;

  DEVICE int rows() const { return step->rows; }
  DEVICE bool training() const { return step->mode != kPredict; }
  DEVICE float* loadedBy(int window) const { return loaded + size_t(window) * stateWidth; }
  DEVICE float* stateOf(const Window& window) const { return state + size_t(window.slot) * stateWidth; }
};

// ops.Places: where a row of the data set lies in a buffer that several data sets share.
struct Places {
  const int* list;

  DEVICE int of(int source) const { return list ? list[source] : source; }
};

// Sink is a node's gradient, or null if it needs none. Its first writer in a step overwrites it and
// the others add to it, so nothing has to clear it.
struct Sink {
  float* data;
  int add;

  DEVICE void put(int at, float value) const {
    if (data) data[at] = add ? data[at] + value : value;
  }
};

DEVICE int threadInGrid() { return blockIdx.x * blockDim.x + threadIdx.x; }
DEVICE int laneInWarp() { return threadIdx.x % kWarp; }
DEVICE int warpInGrid() { return blockIdx.x * (blockDim.x / kWarp) + threadIdx.x / kWarp; }
DEVICE int ceilDiv(int a, int b) { return (a + b - 1) / b; }

// The whole warp must call these.
DEVICE float fromLane(int flippedBits, float value) { return __shfl_xor_sync(~0u, value, flippedBits); }

// Sums over the lanes that differ only in the bits from Low up to, and without, High.
template <int Low = 1, int High = kWarp>
DEVICE float laneSum(float value) {
#pragma unroll
  for (int bit = Low; bit < High; bit *= 2) value += fromLane(bit, value);
  return value;
}

// p must be aligned to 16 bytes.
DEVICE void load4(float* to, const float* p) {
  const float4 v = *reinterpret_cast<const float4*>(p);
  to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w;
}

// Unlike fmaxf, this keeps a NaN, so that a diverged run shows.
DEVICE float relu(float x) { return x < 0 ? 0 : x; }
DEVICE float sigmoid(float x) { return __fdividef(1, 1 + __expf(-x)); }

// tanh with no branch. Near zero the sigmoid's form would cancel, so the series takes over.
DEVICE float quickTanh(float x) {
  const float square = x * x;
  const float series = x + x * square * (-1.f / 3 + square * (2.f / 15 - square * (17.f / 315)));
  const float far = 2 * sigmoid(2 * x) - 1;
  return square < 1.f / 16 ? series : far;
}
