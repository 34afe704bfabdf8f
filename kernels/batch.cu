// The start and the end of a forward pass.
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

// One thread per row: appends the batch's logits to those that wait for the host.
KERNEL(keep_logits, kThreads, 1, Batch batch, const float* logits, float* kept) {
  const int row = threadInGrid();
  if (row < batch.rows()) kept[batch.step->logitsAt + row] = logits[row];
}

// One thread per row; each warp keeps its own running total. The gradient is that of the unscaled
// loss: the update applies the scale, which keeps the tables' fixed point independent of it.
KERNEL(cross_entropy, kThreads, 1, Batch batch, const float* logits, const unsigned char* outcomes,
       Sink dLogits, double* totals) {
  const int row = threadInGrid();
  float loss = 0;
  if (row < batch.rows()) {
    const float sign = outcomes[batch.source[row]] ? -1 : 1;
    const float against = sign * logits[row];
    loss = relu(against) + log1pf(expf(-fabsf(against)));
    dLogits.put(row, sign / (1 + expf(-against)));
  }
  loss = laneSum(loss);
  if (laneInWarp() == 0) totals[warpInGrid()] += loss;
}
