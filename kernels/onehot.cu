// OneHot, with one thread per element of the result.
#include "common.cuh"

KERNEL(one_hot_forward, kThreads, 1, Batch batch, const short* features, int stride, int from, int bins, int step,
       float* y, int width) {
  const int at = threadInGrid(), row = at / width, column = at % width;
  if (row >= batch.rows()) return;
  const int feature = features[size_t(batch.source[row]) * stride + from + column / bins];
  y[at] = min(max(feature / step, 0), bins - 1) == column % bins;
}
