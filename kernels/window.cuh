// What the kernels that look back over a window's rows share.
#pragma once
#include "common.cuh"

DEVICE Window windowOf(const Batch& batch, int row) {
  int low = 0, high = batch.step->windows - 1;
  while (low < high) {
    const int middle = (low + high + 1) / 2;
    if (batch.windows[middle].first <= row) low = middle;
    else high = middle - 1;
  }
  return batch.windows[low];
}

DEVICE float innerProduct(const float* a, const float* b, int width) {
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < width; i++) sum += __ldg(a + i) * __ldg(b + i);
  return sum;
}

// A softmax that one thread builds a score at a time, without keeping the scores.
struct RunningSoftmax {
  float top = -1e30f, total = 0;

  DEVICE void add(float score) {
    const float smaller = __expf(-fabsf(score - top));
    total = score > top ? total * smaller + 1 : total + smaller;
    top = fmaxf(top, score);
  }
  DEVICE float share(float score) const { return __fdividef(__expf(score - top), total); }
};
