// Add, Mul, Dropout and Softmax. A kernel that sums along a row has one warp per row; the others
// have one thread per element.
#include "common.cuh"

KERNEL(add_forward, kThreads, 1, Batch batch, const float* a, const float* b, float* y, int width) {
  const int at = threadInGrid();
  if (at < batch.rows() * width) y[at] = a[at] + b[at];
}

KERNEL(add_backward, kThreads, 1, Batch batch, const float* dy, Sink da, Sink db, int width) {
  const int at = threadInGrid();
  if (at >= batch.rows() * width) return;
  const float d = dy[at];
  da.put(at, d);
  db.put(at, d);
}

KERNEL(mul_forward, kThreads, 1, Batch batch, const float* a, const float* b, float* y, int width,
       int bWidth) {
  const int at = threadInGrid();
  if (at < batch.rows() * width) y[at] = a[at] * b[bWidth == 1 ? at / width : at];
}

KERNEL(mul_backward, kThreads, 1, Batch batch, const float* a, const float* b, const float* dy, Sink da,
       Sink db, int width, int bWidth) {
  const int row = warpInGrid();
  if (row >= batch.rows()) return;
  float sum = 0;
  for (int at = row * width + laneInWarp(); at < (row + 1) * width; at += kWarp) {
    const float forA = dy[at] * b[bWidth == 1 ? row : at], forB = dy[at] * a[at];
    da.put(at, forA);
    if (bWidth > 1) db.put(at, forB);
    sum += forB;
  }
  if (bWidth > 1) return;
  sum = laneSum(sum);
  if (laneInWarp() == 0) db.put(row, sum);
}

// ops.DropoutBits.
DEVICE unsigned long long dropoutBits(unsigned long long seed, unsigned long long node,
                                      unsigned long long row, unsigned long long group) {
  unsigned long long x = seed + (node << 48 | row << 16 | group) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// Both directions apply the same mask.
KERNEL(dropout, kThreads, 1, Batch batch, const float* x, Sink y, int width, int node, int threshold,
       float scale) {
  const int at = threadInGrid(), row = at / width, column = at % width;
  if (row >= batch.rows()) return;
  const int byte = dropoutBits(batch.step->seed, node, batch.source[row], column / 8) >> column % 8 * 8 & 255;
  y.put(at, x[at] * (!batch.training() ? 1 : byte < threshold ? 0 : scale));
}

KERNEL(softmax_forward, kThreads, 1, Batch batch, const float* __restrict__ x, float* __restrict__ y,
       int width) {
  const int row = warpInGrid();
  if (row >= batch.rows()) return;
  const int first = row * width + laneInWarp(), end = (row + 1) * width;
  float top = -INFINITY, sum = 0;
  for (int at = first; at < end; at += kWarp) top = fmaxf(top, x[at]);
  for (int bit = 1; bit < kWarp; bit *= 2) top = fmaxf(top, fromLane(bit, top));
  for (int at = first; at < end; at += kWarp) sum += expf(x[at] - top);
  sum = laneSum(sum);
  for (int at = first; at < end; at += kWarp) y[at] = expf(x[at] - top) / sum;
}

KERNEL(softmax_backward, kThreads, 1, Batch batch, const float* y, const float* dy, Sink dx, int width) {
  const int row = warpInGrid();
  if (row >= batch.rows()) return;
  const int first = row * width + laneInWarp(), end = (row + 1) * width;
  float mean = 0;
  for (int at = first; at < end; at += kWarp) mean += y[at] * dy[at];
  mean = laneSum(mean);
  for (int at = first; at < end; at += kWarp) dx.put(at, y[at] * (dy[at] - mean));
}
