// Sums along rows (Dot) and down columns (the gradient of a parameter of one row).
#include "common.cuh"

// One warp per row.
KERNEL(dot_forward, kThreads, 1, Batch batch, const float* a, const float* b, float* y, int width) {
  const int row = warpInGrid();
  if (row >= batch.rows()) return;
  float sum = 0;
  for (int at = row * width + laneInWarp(); at < (row + 1) * width; at += kWarp) sum += a[at] * b[at];
  sum = laneSum(sum);
  if (laneInWarp() == 0) y[row] = sum;
}

// One thread per element of an input.
KERNEL(dot_backward, kThreads, 1, Batch batch, const float* a, const float* b, const float* dy, Sink da, Sink db,
       int width) {
  const int at = threadInGrid(), row = at / width;
  if (row >= batch.rows()) return;
  da.put(at, dy[row] * b[at]);
  db.put(at, dy[row] * a[at]);
}

// One thread per element of partials (splits, width). A split takes every splits-th row.
KERNEL(column_sums, kThreads, 1, Batch batch, const float* terms, int width, float* partials, int splits) {
  if (threadInGrid() >= splits * width) return;
  float sum = 0;
#pragma unroll 4
  for (int at = threadInGrid(); at < batch.rows() * width; at += splits * width) sum += __ldg(terms + at);
  partials[threadInGrid()] = sum;
}
