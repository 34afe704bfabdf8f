// The tasks that add up what the blocks of a memory scan leave (memory.cu).
#pragma once
#include "recurrent.cuh"
#include "row.cuh"

constexpr int kVectors = 2;  // erase and add

// The backward scan's results.
struct MemoryShares {
  float* attention;  // (rows, slots, warps of a block)
  float* vectors;    // (rows, groups, erase | add | gate inputs)
  float* initial;    // (windows, slots, dim)
};

// Only a scan writes the terms, and never in the launch that reads them.
DEVICE float stridedSum(const float* first, int count, int stride) {
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < count; i++) sum += __ldg(first + i * stride);
  return sum;
}

struct SumReads {
  const float* reads;  // (rows, groups, dim)
  int groups;
  float* y;
  int dim;

  DEVICE void run(const Row& row) const {
    row.each(dim, [&](int at, int unit) {
      y[at] = stridedSum(reads + row.index * groups * dim + unit, groups, dim);
    });
  }
};

struct SumShares {
  MemoryShares shares;
  int slots, dim;
  int vectorsWidth;  // 2 dim, or 6 dim with an LSTM
  int warps;
  Sink dAttention, dErase, dAdd, dGateInputs;

  DEVICE void run(const Row& row) const {
    row.each(slots,
             [&](int at, int) { dAttention.put(at, stridedSum(shares.attention + at * warps, warps, 1)); });
    const int groups = ceilDiv(slots, kGroup);
    const float* vectors = shares.vectors + row.index * groups * vectorsWidth;
    auto sumInto = [&](const Sink& sink, int from, int width) {
      row.each(width,
               [&](int at, int i) { sink.put(at, stridedSum(vectors + from + i, groups, vectorsWidth)); });
    };
    sumInto(dErase, 0, dim);
    sumInto(dAdd, dim, dim);
    sumInto(dGateInputs, kVectors * dim, vectorsWidth - kVectors * dim);
  }
};
