// The part of CUDA C++ that the kernels use, for a host compiler. See driver.cpp.
#pragma once
#include <math.h>

#include <cstddef>
#include <cstring>
#include <functional>
#include <tuple>
#include <vector>

struct alignas(16) float4 {
  float x, y, z, w;
};

struct dim3 {
  unsigned x, y, z;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

using Thread = std::function<void()>;

struct Kernel {
  int mostThreads;
  std::function<Thread(void** args)> bind;  // copies the arguments
};

bool define(const char* name, Kernel kernel);
const Kernel* find(const char* name);

// Runs a grid. Returns false, having said why, if its threads part ways at a barrier or shuffle.
bool run(const Thread& thread, dim3 grid, int threads, bool reversed);

void barrier(int line);
float shuffle(float value, int flippedBits);
// The block's memory for one declaration, which starts as NaNs.
void* shared(const void* declaration, size_t bytes);

template <typename... Args, size_t... I>
Thread withArguments(void (*kernel)(Args...), void** args, std::index_sequence<I...>) {
  std::tuple<Args...> copies;
  (memcpy(&std::get<I>(copies), args[I], sizeof(Args)), ...);
  return [=] { kernel(std::get<I>(copies)...); };
}

template <typename... Args>
Kernel wrap(void (*kernel)(Args...), int mostThreads) {
  return {mostThreads,
          [=](void** args) { return withArguments(kernel, args, std::index_sequence_for<Args...>()); }};
}

}  // namespace emulator

#define KERNEL(name, threads, blocksPerProcessor, ...)                                 \
  static void name(__VA_ARGS__);                                                       \
  static bool name##_defined = emulator::define(#name, emulator::wrap(name, threads)); \
  static void name(__VA_ARGS__)
#define SHARED(Type, name)        \
  static char name##_declaration; \
  Type& name = *static_cast<Type*>(emulator::shared(&name##_declaration, sizeof(Type)))
#define DEVICE inline
#define __grid_constant__
#define __syncthreads() emulator::barrier(__LINE__)
#define __expf expf
#define __float2ll_rn llrintf

inline float __shfl_xor_sync(unsigned, float value, int flippedBits) {
  return emulator::shuffle(value, flippedBits);
}
inline void __syncwarp() { emulator::shuffle(0, 0); }
inline float __fdividef(float a, float b) { return a / b; }
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }

inline void __stwb(float4* p, float4 value) { *p = value; }

template <typename T>
T __ldg(const T* p) {
  return *p;
}

// Threads take turns, so nothing comes between the read and the write.
template <typename T>
T atomicExch(T* p, T value) {
  const T old = *p;
  *p = value;
  return old;
}

template <typename T>
T atomicAdd(T* p, T value) {
  static_assert(std::is_integral_v<T>, "float atomics would make runs differ");
  return atomicExch(p, *p + value);
}
