// Linear layers of a few columns, as tasks. A tile of a product (linear.cu) would be mostly empty, and
// would cost a launch of its own.
#pragma once
#include "layer.cuh"
#include "row.cuh"

struct NarrowLayer {
  Layer layer;

  DEVICE void run(const Row& row) const {
    const int width = layer.width, lane = laneInWarp();
    const float* weights = layer.weights;
    float own = layer.bias && lane < width ? __ldg(layer.bias + lane) : 0;
    float sums[kNarrow] = {};
#pragma unroll 1
    for (int part = 0; part < kMaxInputs && layer.x.width[part] > 0; part++) {
      const float* x = layer.x.data[part];
      row.each(layer.x.width[part], [&](int at, int term) {
        const float value = x[at];
#pragma unroll
        for (int j = 0; j < kNarrow; j++) sums[j] += value * __ldg(weights + term * width + min(j, width - 1));
      });
      weights += layer.x.width[part] * width;
    }
#pragma unroll
    for (int j = 0; j < kNarrow; j++) {
      const float total = laneSum(sums[j]);
      if (lane == j) own += total;
    }
    if (lane < width) layer.y[row.index * width + lane] = activate(layer.activation, own);
  }
};

// dx = dy W', for one of a layer's inputs.
struct NarrowLayerBackward {
  const float* dy;
  const float* weights;  // from x's first row of W
  int width;
  Sink dx;
  int xWidth;

  DEVICE void run(const Row& row) const {
    float d[kNarrow];
#pragma unroll
    for (int j = 0; j < kNarrow; j++) d[j] = j < width ? dy[row.index * width + j] : 0;
    row.each(xWidth, [&](int at, int term) {
      float sum = 0;
#pragma unroll
      for (int j = 0; j < kNarrow; j++) sum += d[j] * __ldg(weights + term * width + min(j, width - 1));
      dx.put(at, sum);
    });
  }
};
