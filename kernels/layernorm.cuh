// LayerNorm's tasks. The backward one finds the row's mean and spread again.
#pragma once
#include "row.cuh"

struct NormalRow {
  const float* x;
  float mean, scale;

  DEVICE NormalRow(const Row& row, const float* x, int width, float epsilon) : x(x) {
    mean = row.sum(width, [&](int at, int) { return x[at]; }) / width;
    scale = 1 / sqrtf(row.sum(width, [&](int at, int) { return (x[at] - mean) * (x[at] - mean); }) / width +
                      epsilon);
  }
  DEVICE float operator[](int at) const { return (x[at] - mean) * scale; }
};

struct LayerNorm {
  const float* x;
  int width;
  float epsilon;
  const float *gain, *bias;
  float* y;

  DEVICE void run(const Row& row) const {
    const NormalRow normal(row, x, width, epsilon);
    row.each(width, [&](int at, int i) { y[at] = normal[at] * gain[i] + bias[i]; });
  }
};

struct LayerNormBackward {
  const float* x;
  int width;
  float epsilon;
  const float *gain, *dy;
  Sink dx;
  float* dGain;  // (rows, width), each row's term

  DEVICE void run(const Row& row) const {
    const NormalRow normal(row, x, width, epsilon);
    const float mean = row.sum(width, [&](int at, int i) { return dy[at] * gain[i]; }) / width;
    const float along = row.sum(width, [&](int at, int i) { return dy[at] * gain[i] * normal[at]; }) / width;
    row.each(width, [&](int at, int i) {
      dx.put(at, (dy[at] * gain[i] - mean - normal[at] * along) * normal.scale);
      dGain[at] = dy[at] * normal[at];
    });
  }
};
