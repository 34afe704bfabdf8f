// LayerNorm, with one warp per row. The backward pass finds the row's mean and spread again.
#include "common.cuh"

// One lane's view of a row, whose elements it takes kWarp apart.
struct NormalRow {
  const float* x;
  int width;
  float mean = 0, scale = 0;

  DEVICE NormalRow(const float* x, int width, float epsilon) : x(x), width(width) {
    mean = meanOf([&](int i) { return x[i]; });
    scale = 1 / sqrtf(meanOf([&](int i) { return (x[i] - mean) * (x[i] - mean); }) + epsilon);
  }
  DEVICE float operator[](int i) const { return (x[i] - mean) * scale; }

  template <typename Term>
  DEVICE float meanOf(Term term) const {
    float sum = 0;
    for (int i = laneInWarp(); i < width; i += kWarp) sum += term(i);
    return laneSum(sum) / width;
  }
};

KERNEL(layer_norm_forward, kThreads, 1, Batch batch, const float* x, int width, float epsilon, const float* gain,
       const float* bias, float* y) {
  const int row = warpInGrid();
  if (row >= batch.rows()) return;
  const NormalRow normal(x + row * width, width, epsilon);
  for (int i = laneInWarp(); i < width; i += kWarp) y[row * width + i] = normal[i] * gain[i] + bias[i];
}

// dGain is (rows, width), each row's term.
KERNEL(layer_norm_backward, kThreads, 1, Batch batch, const float* x, int width, float epsilon, const float* gain,
       const float* dy, Sink dx, float* dGain) {
  const int row = warpInGrid();
  if (row >= batch.rows()) return;
  const NormalRow normal(x + row * width, width, epsilon);
  dy += row * width;
  const float mean = normal.meanOf([&](int i) { return dy[i] * gain[i]; });
  const float along = normal.meanOf([&](int i) { return dy[i] * gain[i] * normal[i]; });
  for (int i = laneInWarp(); i < width; i += kWarp) {
    dx.put(row * width + i, (dy[i] * gain[i] - mean - normal[i] * along) * normal.scale);
    dGain[row * width + i] = dy[i] * normal[i];
  }
}
