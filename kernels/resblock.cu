// ResBlock: a stack of blocks, each three causal convolutions and the skip, in one launch each way.
//
// A thread block takes a stretch of one window through every convolution in shared memory, and
// recomputes the rows that it shares with its neighbour. The grid is (windows, stretches). A thread
// computes one channel of several consecutive rows, so it reads each weight once.
#include "common.cuh"

constexpr int kConvs = 3, kTaps = 3;
constexpr int kHistory = kTaps - 1;
constexpr int kMostStacked = 4;

struct Block {
  const float* weights[kConvs];  // (kTaps * channels, channels)
  const float* biases[kConvs];
  const float* x;
  float* hidden;  // (rows, kConvs - 1, channels) the later convolutions' inputs, kept in training
  float* y;
  int state;
};

// Each block's x is the y of the one before.
struct Stack {
  int depth, channels;
  Block blocks[kMostStacked];
};

// Rows x Padded values are computed. Each convolution after the first spoils kHistory more of the
// first or last rows, as they would need a neighbour's. Nothing that is kept depends on them.
template <int Padded, int Rows>
struct Stretch {
  static constexpr int kEach = Rows * Padded / kThreads;
  using Sheet = float[kHistory + Rows][Padded];
  struct alignas(16) Sheets {
    Sheet of[kConvs];
  };

  const Batch& batch;
  const Stack& stack;
  const int channels;
  const int channel = threadIdx.x % Padded, firstRow = threadIdx.x / Padded * kEach;
  const int overlap = (stack.depth * kConvs - 1) * kHistory, owned = Rows - overlap;
  const int begin = blockIdx.y * owned;  // in the window
  const Window window = int(blockIdx.x) < batch.step->windows ? batch.windows[blockIdx.x] : Window{};
  const int end = min(begin + owned, window.length);

  DEVICE int at(int t) const { return (window.first + t) * channels + channel; }
  DEVICE int hiddenAt(int conv, int t) const {
    return ((window.first + t) * (kConvs - 1) + conv - 1) * channels + channel;
  }
  DEVICE int stateAt(const Block& block, int conv, int row) const {
    return block.state + (conv * kHistory + row) * channels + channel;
  }
  DEVICE bool owns(int t) const { return t >= begin && t < end && channel < channels; }

  // A convolution's input before the window starts.
  DEVICE float history(const Block& block, int conv, int t) const {
    const bool kept = window.load && t >= -kHistory && channel < channels;
    return kept ? __ldg(batch.loadedBy(blockIdx.x) + stateAt(block, conv, kHistory + t)) : 0;
  }

  DEVICE float input(const Block& block, int conv, int t) const {
    if (t < 0) return history(block, conv, t);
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
#pragma unroll 2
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

  // The window's last stretch saves the last rows of a convolution's input.
  DEVICE void save(const Block& block, int conv, const Sheet& sheet, int sheetT) const {
    const int row = threadIdx.x / Padded;
    if (!window.save || end < window.length || row >= kHistory || channel >= channels) return;
    batch.stateOf(window)[stateAt(block, conv, row)] = sheet[end - kHistory + row - sheetT][channel];
  }

  DEVICE void forward() const {
    SHARED(Sheets, inputs);
    if (begin >= end) return;
    const bool training = batch.training();
    const int sheetT = begin - overlap - kHistory;
    fill(inputs.of[0], sheetT, [&](int t) { return input(stack.blocks[0], 0, t); });
#pragma unroll 1
    for (int level = 0; level < stack.depth; level++) {
      const Block& block = stack.blocks[level];
      const Block& next = stack.blocks[min(level + 1, stack.depth - 1)];
#pragma unroll
      for (int conv = 0; conv < kConvs; conv++) {
        const float bias = channel < channels ? __ldg(block.biases[conv] + channel) : 0;
        __syncthreads();
        save(block, conv, inputs.of[conv], sheetT);
        float sums[kEach] = {};
        convolve(inputs.of[conv], sums, [&](int tap, int k) {
          return __ldg(block.weights[conv] + (tap * channels + k) * channels + channel);
        });
#pragma unroll
        for (int r = 0; r < kEach; r++) {
          const int row = kHistory + firstRow + r, t = sheetT + row;
          if (conv == kConvs - 1) {
            float& value = inputs.of[0][row][channel];
            value = t < 0 ? history(next, 0, t) : relu(sums[r] + bias + value);
            if (owns(t)) block.y[at(t)] = value;
          } else {
            const float value = t < 0 ? history(block, conv + 1, t) : relu(sums[r] + bias);
            inputs.of[conv + 1][row][channel] = value;
            if (training && owns(t)) block.hidden[hiddenAt(conv + 1, t)] = value;
          }
        }
      }
    }
  }

  // Each thread block leaves partial sums of (depth, kConvs, kTaps * channels + 1, channels):
  // weights, then bias.
  DEVICE void backward(const float* dy, Sink dx, float* partials) const {
    SHARED(Sheets, inputs);    // from begin - kHistory on
    SHARED(Sheets, dOutputs);  // from begin on, before the ReLU
    const int convSize = (kTaps * channels + 1) * channels, stackSize = stack.depth * kConvs * convSize;
    partials += (blockIdx.x * gridDim.y + blockIdx.y) * stackSize;
    if (begin >= end) {
      for (int i = threadIdx.x; i < stackSize; i += kThreads) partials[i] = 0;
      return;
    }
    Sheet& dSum = dOutputs.of[kConvs - 1];
    fill(dSum, begin, [&](int t) {
      if (t >= window.length || channel >= channels) return 0.f;
      return __ldg(dy + at(t)) * float(__ldg(stack.blocks[stack.depth - 1].y + at(t)) > 0);
    });
#pragma unroll 1
    for (int level = stack.depth - 1; level >= 0; level--) {
      const Block& block = stack.blocks[level];
#pragma unroll
      for (int conv = 0; conv < kConvs; conv++) {
        fill(inputs.of[conv], begin - kHistory, [&](int t) { return input(block, conv, t); });
      }
      float dSumBelow[kEach];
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
          const bool passes = inputs.of[conv][kHistory + row][channel] > 0;
          if (conv > 0) {
            dOutputs.of[conv - 1][row][channel] = passes ? sums[r] : 0;
          } else {
            const float dInput = sums[r] + dSum[row][channel];
            if (level == 0 && owns(begin + row)) dx.put(at(begin + row), dInput);
            dSumBelow[r] = passes ? dInput : 0;
          }
        }
      }
      for (int conv = 0; conv < kConvs; conv++) {
        weightGradient(inputs.of[conv], dOutputs.of[conv], partials + (level * kConvs + conv) * convSize);
      }
      __syncthreads();  // the sheets are free for the block below
#pragma unroll
      for (int r = 0; r < kEach; r++) dSum[firstRow + r][channel] = dSumBelow[r];
    }
  }

  // A thread sums every tap between one input channel and one output channel.
  DEVICE void weightGradient(const Sheet& x, const Sheet& d, float* partials) const {
    if (channel >= channels) return;
    for (int k = threadIdx.x / Padded; k < channels; k += kThreads / Padded) {
      float older = x[0][k], old = x[1][k], sums[kTaps] = {}, bias = 0;
#pragma unroll 3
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

KERNEL(resblock_forward_16, kThreads, 2, Batch batch, const __grid_constant__ Stack stack) {
  TunedStretch{batch, stack, 16}.forward();
}

KERNEL(resblock_forward_any, kThreads, 1, Batch batch, const __grid_constant__ Stack stack) {
  AnyStretch{batch, stack, stack.channels}.forward();
}

KERNEL(resblock_backward_16, kThreads, 2, Batch batch, const __grid_constant__ Stack stack, const float* dy,
       Sink dx, float* partials) {
  TunedStretch{batch, stack, 16}.backward(dy, dx, partials);
}

KERNEL(resblock_backward_any, kThreads, 1, Batch batch, const __grid_constant__ Stack stack, const float* dy,
       Sink dx, float* partials) {
  AnyStretch{batch, stack, stack.channels}.backward(dy, dx, partials);
}
