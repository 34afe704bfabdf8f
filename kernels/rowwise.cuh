// The tasks of Add, Mul, Dot, Dropout, Softmax and Linear's activation.
#pragma once
#include "row.cuh"

struct Add {
  const float *a, *b;
  float* y;
  int width;

  DEVICE void run(const Row& row) const {
    row.each(width, [&](int at, int) { y[at] = a[at] + b[at]; });
  }
};

struct AddBackward {
  const float* dy;
  Sink da, db;
  int width;

  DEVICE void run(const Row& row) const {
    row.each(width, [&](int at, int) {
      const float d = dy[at];
      da.put(at, d);
      db.put(at, d);
    });
  }
};

struct Mul {
  const float *a, *b;
  float* y;
  int width, bWidth;

  DEVICE void run(const Row& row) const {
    row.each(width, [&](int at, int) { y[at] = a[at] * b[bWidth == 1 ? row.index : at]; });
  }
};

struct MulBackward {
  const float *a, *b, *dy;
  Sink da, db;
  int width, bWidth;

  DEVICE void run(const Row& row) const {
    float sum = 0;
    row.each(width, [&](int at, int) {
      const float forA = dy[at] * b[bWidth == 1 ? row.index : at], forB = dy[at] * a[at];
      da.put(at, forA);
      if (bWidth > 1) db.put(at, forB);
      sum += forB;
    });
    if (bWidth > 1) return;
    sum = laneSum(sum);
    if (laneInWarp() == 0) db.put(row.index, sum);
  }
};

struct Dot {
  const float *a, *b;
  float* y;
  int width;

  DEVICE void run(const Row& row) const {
    const float sum = row.sum(width, [&](int at, int) { return a[at] * b[at]; });
    if (laneInWarp() == 0) y[row.index] = sum;
  }
};

struct DotBackward {
  const float *a, *b, *dy;
  Sink da, db;
  int width;

  DEVICE void run(const Row& row) const {
    const float d = dy[row.index];
    row.each(width, [&](int at, int) {
      da.put(at, d * b[at]);
      db.put(at, d * a[at]);
    });
  }
};

// ops.DropoutBits.
DEVICE unsigned long long dropoutBits(unsigned long long seed, unsigned long long node,
                                      unsigned long long row, unsigned long long group) {
  unsigned long long x = seed + (node << 48 | row << 16 | group) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// Both directions apply the same mask.
struct Dropout {
  const float* x;
  Sink y;
  int width, node, threshold;
  float scale;

  DEVICE void run(const Row& row) const {
    row.each(width, [&](int at, int column) {
      const int byte = dropoutBits(row.step->seed, node, row.source, column / 8) >> column % 8 * 8 & 255;
      y.put(at, x[at] * (row.step->mode == kPredict ? 1 : byte < threshold ? 0 : scale));
    });
  }
};

struct Softmax {
  const float* x;
  float* y;
  int width;

  DEVICE void run(const Row& row) const {
    float top = -INFINITY;
    row.each(width, [&](int at, int) { top = fmaxf(top, x[at]); });
    for (int bit = 1; bit < kWarp; bit *= 2) top = fmaxf(top, fromLane(bit, top));
    const float sum = row.sum(width, [&](int at, int) { return expf(x[at] - top); });
    row.each(width, [&](int at, int) { y[at] = expf(x[at] - top) / sum; });
  }
};

struct SoftmaxBackward {
  const float *y, *dy;
  Sink dx;
  int width;

  DEVICE void run(const Row& row) const {
    const float mean = row.sum(width, [&](int at, int) { return y[at] * dy[at]; });
    row.each(width, [&](int at, int) { dx.put(at, y[at] * (dy[at] - mean)); });
  }
};

// Takes dy back through a Linear's activation, in place.
struct ActivationBackward {
  const float* y;
  float* dy;
  int width;
  Activation activation;

  DEVICE void run(const Row& row) const {
    row.each(width, [&](int at, int) {
      const float v = y[at];
      dy[at] *= activation == kReLU ? float(v > 0) : activation == kSigmoid ? v * (1 - v) : 1 - v * v;
    });
  }
};
