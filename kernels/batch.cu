// The start of a forward pass, which takes its batch from the lap that the host uploaded (gpu/batch.go).
#include "common.cuh"

// A lap is a cursor, and then its batches, `stride` bytes apart. A batch is a Step, and then for each window its
// first row in the data set, its end in the batch and, with three words, its slot above two flags.
struct Lap {
  const int* cursor;  // counts the batches of earlier replays
  const char* batches;
  int stride, windowWords;
};

// Where the other kernels find the batch, as their Batch does.
struct Current {
  Step* step;
  Window* windows;
  int mostWindows;
};

// The weights' moving average, which a step may first bring up to date.
struct Average {
  const float* weights;
  float* average;
  int count;

  DEVICE void blend(float share, int block, int blocks) const {
    if (share == 0) return;
    for (int at = block * kThreads + threadIdx.x; at < count; at += blocks * kThreads)
      average[at] = (1 - share) * average[at] + share * weights[at];
  }
};

// One block per window lists its rows and copies the state that it loads. Any further blocks blend.
KERNEL(begin_batch, kThreads, 1, Batch batch, Lap lap, Current current, Average average, int turn) {
  const Step* step = reinterpret_cast<const Step*>(lap.batches + (*lap.cursor + turn) * lap.stride);
  const int index = blockIdx.x, spare = index - current.mostWindows;
  if (index == 0 && threadIdx.x == 0) *current.step = *step;
  if (spare >= 0) return average.blend(step->share, spare, gridDim.x - current.mostWindows);
  if (index >= step->windows) return;

  const int* words = reinterpret_cast<const int*>(step + 1) + index * lap.windowWords;
  const int first = index > 0 ? words[1 - lap.windowWords] : 0;
  const int slot = lap.windowWords > 2 ? words[2] : 0;
  const Window window{first, words[0], words[1] - first, slot >> 2, bool(slot & 2), bool(slot & 1)};
  if (threadIdx.x == 0) current.windows[index] = window;
  for (int t = threadIdx.x; t < window.length; t += kThreads)
    batch.source[window.first + t] = window.start + t;
  if (!window.load) return;
  const float* __restrict__ from = batch.stateOf(window);
  float* __restrict__ to = batch.loadedBy(index);
#pragma unroll 4
  for (int i = threadIdx.x; i < batch.stateWidth; i += kThreads) to[i] = __ldg(from + i);
}

// The end of a replay of so many batches.
KERNEL(advance_lap, kWarp, 1, Batch, int* cursor, int batches) {
  if (threadIdx.x == 0) *cursor += batches;
}
