// Runs a block's threads as fibers. Each warp runs as far ahead of the others as barriers allow, and
// each lane as far as shuffles allow, so that a missing barrier gives a wrong answer.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "device.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

// Saves this stack in *from and resumes another. swapcontext would cost a system call.
extern "C" void switchStack(void** from, void* to);
asm(R"(.pushsection .text
switchStack:
  .irp r, rbp, rbx, r12, r13, r14, r15; push %\r; .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp r, r15, r14, r13, r12, rbx, rbp; pop %\r; .endr
  pop %rax
  jmp *%rax
.popsection)");

namespace emulator {
namespace {

constexpr int kWarp = 32, kMostThreads = 1024;
constexpr size_t kStackBytes = (64 << 10) + 320;  // uneven, to spread the stacks over the cache
constexpr int kFinished = 0, kShuffling = -1;     // any other stop is a barrier's line

struct Fiber {
  void* stack;
  int stop;
  float offered[2];
  unsigned shuffles;
};

Fiber fibers[kMostThreads];
void* scheduler;
const Thread* body;
std::map<const void*, void*> sharedMemory;

std::map<std::string, Kernel>& kernels() {
  static std::map<std::string, Kernel> byName;
  return byName;
}

void pause(int stop) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.stop = stop;
  switchStack(&fiber.stack, scheduler);
}

void serve() {
  for (;; pause(kFinished)) (*body)();
}

void resetFibers() {
  char* stacks = static_cast<char*>(
      mmap(nullptr, kMostThreads * kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (Fiber& fiber : fibers) {
    stacks += kStackBytes;
    void** top = reinterpret_cast<void**>(stacks);
    top[-2] = reinterpret_cast<void*>(serve);
    fiber = {top - 8, kFinished, {}, 0};
  }
}

bool together(int first, int count) {
  for (int i = first; i < first + count; i++) {
    if (fibers[i].stop == fibers[first].stop) continue;
    fprintf(stderr, "emulator: threads %d and %d part ways, at stops %d and %d\n", first, i,
            fibers[first].stop, fibers[i].stop);
    return false;
  }
  return true;
}

bool runWarp(int first, bool reversed) {
  do {
    for (int lane = 0; lane < kWarp; lane++) {
      threadIdx.x = first + (reversed ? kWarp - 1 - lane : lane);
      switchStack(&scheduler, fibers[threadIdx.x].stack);
    }
    if (!together(first, kWarp)) return false;
  } while (fibers[first].stop == kShuffling);
  return true;
}

bool runBlock(int threads, bool reversed) {
  do {
    for (int first = 0; first < threads; first += kWarp) {
      if (!runWarp(reversed ? threads - kWarp - first : first, reversed)) return false;
    }
    if (!together(0, threads)) return false;
  } while (fibers[0].stop != kFinished);
  for (auto [declaration, memory] : sharedMemory) free(memory);
  sharedMemory.clear();
  return true;
}

}  // namespace

bool define(const char* name, Kernel kernel) { return kernels().emplace(name, kernel).second; }

const Kernel* find(const char* name) { return kernels().count(name) ? &kernels()[name] : nullptr; }

bool run(const Thread& thread, dim3 grid, int threads, bool reversed) {
  if (!body) resetFibers();
  body = &thread, gridDim = grid, blockDim = {unsigned(threads), 1, 1};
  const unsigned blocks = grid.x * grid.y * grid.z;
  for (unsigned i = 0; i < blocks; i++) {
    const unsigned block = reversed ? blocks - 1 - i : i;
    blockIdx = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
    if (runBlock(threads, reversed)) continue;
    body = nullptr;  // its fibers are stranded
    return false;
  }
  return true;
}

void barrier(int line) { pause(line); }

float shuffle(float value, int flippedBits) {
  // Two places, since a partner may offer its next value before this lane has taken the last.
  const unsigned self = threadIdx.x, turn = fibers[self].shuffles++ % 2;
  fibers[self].offered[turn] = value;
  pause(kShuffling);
  return fibers[self ^ flippedBits].offered[turn];
}

void* shared(const void* declaration, size_t bytes) {
  void*& memory = sharedMemory[declaration];
  if (!memory) memory = memset(malloc(bytes), 0xff, bytes);
  return memory;
}

}  // namespace emulator
