// A linear layer, as its wide kernels (linear.cu) and its narrow tasks (narrow.cuh) are given it.
#pragma once
#include "common.cuh"

constexpr int kMaxInputs = 4;
constexpr int kNarrow = 4;  // the most columns of a narrow layer

// Matrices side by side. Those that are absent have width zero.
struct Joined {
  const float* data[kMaxInputs];
  int width[kMaxInputs];
};

struct Layer {
  Joined x;
  const float *weights, *bias;
  Activation activation;
  float* y;
  int width;
};

DEVICE float activate(Activation activation, float x) {
  if (activation == kReLU) return relu(x);
  if (activation == kSigmoid) return sigmoid(x);
  return activation == kTanh ? quickTanh(x) : x;
}
