// ResBlock: three causal convolutions and the skip, in one launch each way.
//
// A block takes a stretch of one window through all three convolutions in shared memory, and
// recomputes the few rows that it shares with its neighbour. The grid is (windows, stretches). A
// thread computes one channel of several consecutive rows, so it reads each weight once.
#include "common.cuh"

constexpr int kConvs = 3, kTaps = 3;
constexpr int kHistory = kTaps - 1;
constexpr int kOverlap = (kConvs - 1) * kHistory;

struct Block {
  const float* weights[kConvs];  // (kTaps * channels, channels)
  const float* biases[kConvs];
  const float* x;
  float* hidden;  // (rows, kConvs - 1, channels) the later convolutions' inputs, kept in training
  int state;
};

// Rows x Padded values are computed, of which the first or last kOverlap rows come out wrong, as
// they would need a neighbour's. Nothing that is kept depends on them.
template <int Padded, int Rows>
struct Stretch {
  static constexpr int kOwned = Rows - kOverlap;
  static constexpr int kEach = Rows * Padded / kThreads;
  using Sheet = float[kHistory + Rows][Padded];
  struct alignas(16) Sheets {
    Sheet of[kConvs];
  };

  const Batch& batch;
  const Block& block;
  const int channels;
  const int channel = threadIdx.x % Padded, firstRow = threadIdx.x / Padded * kEach;
  const int begin = blockIdx.y * kOwned;  // in the window
  const Window window = int(blockIdx.x) < batch.step->windows ? batch.windows[blockIdx.x] : Window{};
  const int end = min(begin + kOwned, window.length);

  DEVICE int at(int t) const { return (window.first + t) * channels + channel; }
  DEVICE int hiddenAt(int conv, int t) const {
    return ((window.first + t) * (kConvs - 1) + conv - 1) * channels + channel;
  }
  DEVICE int stateAt(int conv, int row) const {
    return block.state + (conv * kHistory + row) * channels + channel;
  }
  DEVICE bool owns(int t) const { return t >= begin && t < end && channel < channels; }

  // A convolution's input before the window starts.
  DEVICE float history(int conv, int t) const {
    const bool kept = window.load && t >= -kHistory && channel < channels;
    return kept ? __ldg(batch.loadedBy(blockIdx.x) + stateAt(conv, kHistory + t)) : 0;
  }

  DEVICE float input(int conv, int t) const {
    if (t < 0) return history(conv, t);
    if (t >= window.length || channel >= channels) return 0;
    return __ldg(conv == 0 ? block.x + at(t) : block.hidden + hiddenAt(conv, t));
  }

  template <typename Value>
  DEVICE void fill(Sheet& sheet, int firstT, Value value) const {
#pragma unroll
    for (int pass = 0; pass <= kEach; pass++) {
      const int row = pass * (kThreads / Padded) + threadIdx.x / Padded;
      if (row < kHistory + Rows) sheet[row][channel] = value(firstT + row);
    }
  }

  // sums[r] += sheet[firstRow + r + shift][k] * weight(shift, k), over every shift and channel k.
  template <typename Weight>
  DEVICE void convolve(const Sheet& sheet, float (&sums)[kEach], Weight weight) const {
    if (channel >= channels) return;
#pragma unroll 4
    for (int k = 0; k < channels; k += 4) {
      float values[kEach + kHistory][4];
#pragma unroll
      for (int r = 0; r < kEach + kHistory; r++) load4(values[r], &sheet[firstRow + r][k]);
#pragma unroll
      for (int term = 0; term < kTaps * 4; term++) {
        const int shift = term / 4, i = term % 4;
        const float w = k + i < channels ? weight(shift, k + i) : 0;
#pragma unroll
        for (int r = 0; r < kEach; r++) sums[r] += values[r + shift][i] * w;
      }
    }
  }

  DEVICE void forward(float* y) const {
    SHARED(Sheets, inputs);
    if (begin >= end) return;
    const bool training = batch.training();
    const int sheetT = begin - kOverlap - kHistory;
    fill(inputs.of[0], sheetT, [&](int t) { return input(0, t); });
#pragma unroll
    for (int conv = 0; conv < kConvs; conv++) {
      const float bias = channel < channels ? __ldg(block.biases[conv] + channel) : 0;
      __syncthreads();
      float sums[kEach] = {};
      convolve(inputs.of[conv], sums, [&](int tap, int k) {
        return __ldg(block.weights[conv] + (tap * channels + k) * channels + channel);
      });
#pragma unroll
      for (int r = 0; r < kEach; r++) {
        const int row = kHistory + firstRow + r, t = sheetT + row;
        if (conv == kConvs - 1) {
          if (owns(t)) y[at(t)] = relu(sums[r] + bias + inputs.of[0][row][channel]);
        } else {
          const float value = t < 0 ? history(conv + 1, t) : relu(sums[r] + bias);
          inputs.of[conv + 1][row][channel] = value;
          if (training && owns(t)) block.hidden[hiddenAt(conv + 1, t)] = value;
        }
      }
    }
    if (!window.save || end < window.length || channel >= channels) return;
    for (int i = threadIdx.x / Padded; i < kConvs * kHistory; i += kThreads / Padded) {
      const int conv = i / kHistory, row = i % kHistory;
      batch.stateOf(window)[stateAt(conv, row)] = inputs.of[conv][end - kHistory + row - sheetT][channel];
    }
  }

  // Each block leaves partial sums of (kConvs, kTaps * channels + 1, channels): weights, then bias.
  DEVICE void backward(const float* y, const float* dy, Sink dx, float* partials) const {
    SHARED(Sheets, inputs);    // from begin - kHistory on
    SHARED(Sheets, dOutputs);  // from begin on, before the ReLU
    const int convSize = (kTaps * channels + 1) * channels;
    partials += (blockIdx.x * gridDim.y + blockIdx.y) * kConvs * convSize;
    if (begin >= end) {
      for (int i = threadIdx.x; i < kConvs * convSize; i += kThreads) partials[i] = 0;
      return;
    }
    fill(dOutputs.of[kConvs - 1], begin, [&](int t) {
      if (t >= window.length || channel >= channels) return 0.f;
      return __ldg(dy + at(t)) * float(__ldg(y + at(t)) > 0);
    });
#pragma unroll
    for (int conv = 0; conv < kConvs; conv++) {
      fill(inputs.of[conv], begin - kHistory, [&](int t) { return input(conv, t); });
    }
#pragma unroll
    for (int conv = kConvs - 1; conv >= 0; conv--) {
      __syncthreads();
      float sums[kEach] = {};
      convolve(dOutputs.of[conv], sums, [&](int lag, int k) {
        return __ldg(block.weights[conv] + ((kHistory - lag) * channels + channel) * channels + k);
      });
#pragma unroll
      for (int r = 0; r < kEach; r++) {
        const int row = firstRow + r;
        if (conv > 0) {
          dOutputs.of[conv - 1][row][channel] = inputs.of[conv][kHistory + row][channel] > 0 ? sums[r] : 0;
        } else if (owns(begin + row)) {
          dx.put(at(begin + row), sums[r] + dOutputs.of[kConvs - 1][row][channel]);
        }
      }
    }
    for (int conv = 0; conv < kConvs; conv++) {
      weightGradient(inputs.of[conv], dOutputs.of[conv], partials + conv * convSize);
    }
  }

  // A thread sums every tap between one input channel and one output channel.
  DEVICE void weightGradient(const Sheet& x, const Sheet& d, float* partials) const {
    if (channel >= channels) return;
    for (int k = threadIdx.x / Padded; k < channels; k += kThreads / Padded) {
      float older = x[0][k], old = x[1][k], sums[kTaps] = {}, bias = 0;
#pragma unroll 6
      for (int row = 0; row < end - begin; row++) {
        const float now = x[kHistory + row][k], gradient = d[row][channel];
        sums[0] += older * gradient, sums[1] += old * gradient, sums[2] += now * gradient;
        bias += gradient;
        older = old, old = now;
      }
#pragma unroll
      for (int tap = 0; tap < kTaps; tap++) partials[(tap * channels + k) * channels + channel] = sums[tap];
      if (k == 0) partials[kTaps * channels * channels + channel] = bias;
    }
  }
};

using TunedStretch = Stretch<16, 64>;
using AnyStretch = Stretch<64, 28>;

KERNEL(resblock_forward_16, kThreads, 2, Batch batch, Block block, int, float* y) {
  TunedStretch{batch, block, 16}.forward(y);
}

KERNEL(resblock_forward_any, kThreads, 1, Batch batch, Block block, int channels, float* y) {
  AnyStretch{batch, block, channels}.forward(y);
}

KERNEL(resblock_backward_16, kThreads, 2, Batch batch, Block block, int, const float* y, const float* dy,
       Sink dx, float* partials) {
  TunedStretch{batch, block, 16}.backward(y, dy, dx, partials);
}

KERNEL(resblock_backward_any, kThreads, 1, Batch batch, Block block, int channels, const float* y,
       const float* dy, Sink dx, float* partials) {
  AnyStretch{batch, block, channels}.backward(y, dy, dx, partials);
}
