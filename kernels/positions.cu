// ops.Positions. The forward kernel has one thread per element of the result, and the backward kernel
// one per element of the table, which adds up the windows in their order.
#include "window.cuh"

KERNEL(positions_forward, kThreads, 1, Batch batch, const float* table, int places, int width, float* y) {
  const int at = threadInGrid(), row = at / width;
  if (row < batch.rows()) y[at] = table[(row - windowOf(batch, row).first) % places * width + at % width];
}

KERNEL(positions_backward, kThreads, 1, Batch batch, const float* dy, int places, int width, float* dTable) {
  const int at = threadInGrid();
  if (at >= places * width) return;
  float sum = 0;
  for (int i = 0; i < batch.step->windows; i++) {
    const Window window = batch.windows[i];
    for (int t = at / width; t < window.length; t += places) sum += __ldg(dy + (window.first + t) * width + at % width);
  }
  dTable[at] = sum;
}
