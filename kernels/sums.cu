// Sums down columns: the gradient of a parameter of one row.
#include "common.cuh"

// One thread per element of partials (splits, width). A split takes every splits-th row.
KERNEL(column_sums, kThreads, 1, Batch batch, const float* terms, int width, float* partials, int splits) {
  if (threadInGrid() >= splits * width) return;
  float sum = 0;
#pragma unroll 4
  for (int at = threadInGrid(); at < batch.rows() * width; at += splits * width) sum += __ldg(terms + at);
  partials[threadInGrid()] = sum;
}
