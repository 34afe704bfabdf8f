// Several pieces of work in one launch (gpu/fuse.go). They travel as the kernel's argument, which
// must be __grid_constant__ and under 4 KB.
#pragma once
#include "common.cuh"

constexpr int kMostJobs = 24, kJobBytes = 152;

template <typename Job>
struct Jobs {
  static_assert(sizeof(Job) <= kJobBytes && alignof(Job) == 8);

  struct Entry {
    int key;  // in a chain, the kind of task; in a group, how many blocks the job takes
    union {
      Job job;
      char bytes[kJobBytes];
    };
  };

  int count;
  Entry entries[kMostJobs];

  // A group's jobs are independent, and their blocks lie end to end in the grid. Calls
  // run(job, block within the job, blocks of the job) for this block.
  template <typename Run>
  DEVICE void share(Run run) const {
    int block = blockIdx.x, i = 0;
#pragma unroll 1
    for (; block >= entries[i].key; i++) block -= entries[i].key;
    run(entries[i].job, block, entries[i].key);
  }
};
