// The start of a forward pass.
#include "common.cuh"

// One block per window: lists its rows and copies the state that it loads.
KERNEL(begin_batch, kThreads, 1, Batch batch) {
  if (int(blockIdx.x) >= batch.step->windows) return;
  const Window window = batch.windows[blockIdx.x];
  for (int t = threadIdx.x; t < window.length; t += kThreads)
    batch.source[window.first + t] = window.start + t;
  if (!window.load) return;
  const float* __restrict__ from = batch.stateOf(window);
  float* __restrict__ to = batch.loadedBy(blockIdx.x);
#pragma unroll 4
  for (int i = threadIdx.x; i < batch.stateWidth; i += kThreads) to[i] = __ldg(from + i);
}
