// ResBlock: a stack of blocks, each three causal convolutions and the skip, in one launch each way.
//
// A thread block takes a stretch of one window through every convolution in shared memory. A window
// that is longer than one stretch is cut into several, which recompute the rows that they share. The
// grid is (windows, stretches). A thread computes one channel of several consecutive rows, so it reads
// each weight once. What a level reads from global memory is fetched while the level before it runs.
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

// One convolution's weights, as the terms of one channel's sums. Forward, term k of shift s is
// W[s][k][channel]. Backward, it is W[kHistory - s][channel][k].
template <bool Backward>
DEVICE int weightAt(int channels, int shift, int channel, int k) {
  return Backward ? ((kHistory - shift) * channels + channel) * channels + k
                  : (shift * channels + k) * channels + channel;
}

// With 16 channels a thread fetches one weight of each tap, and passes it on through shared memory.
template <bool Backward>
struct StagedWeights {
  static constexpr int kChannels = 16;
  struct alignas(16) Stage {
    float of[kTaps][kChannels][kChannels + 4];
  };

  float fetched[kTaps];

  // Neighbouring threads read neighbouring weights.
  static DEVICE int ownChannel() { return Backward ? threadIdx.x / kChannels : threadIdx.x % kChannels; }
  static DEVICE int ownTerm() { return Backward ? threadIdx.x % kChannels : threadIdx.x / kChannels; }

  DEVICE void fetch(const float* weights) {
#pragma unroll
    for (int shift = 0; shift < kTaps; shift++)
      fetched[shift] = __ldg(weights + weightAt<Backward>(kChannels, shift, ownChannel(), ownTerm()));
  }
  DEVICE void stage(Stage& to) const {
#pragma unroll
    for (int shift = 0; shift < kTaps; shift++) to.of[shift][ownChannel()][ownTerm()] = fetched[shift];
  }
  static DEVICE void read4(float* to, const Stage& from, const float*, int, int shift, int channel, int k) {
    load4(to, &from.of[shift][channel][k]);
  }
};

// More channels would not fit there, and are read through the cache.
template <bool Backward>
struct CachedWeights {
  struct Stage {};

  DEVICE void fetch(const float*) {}
  DEVICE void stage(Stage&) const {}
  static DEVICE void read4(float* to, const Stage&, const float* weights, int channels, int shift, int channel,
                           int k) {
#pragma unroll
    for (int i = 0; i < 4; i++)
      to[i] = k + i < channels ? __ldg(weights + weightAt<Backward>(channels, shift, channel, k + i)) : 0;
  }
};

// Rows x Padded values are computed. Where the window goes on past a stretch, each convolution after
// the first spoils kHistory more rows at that end, as they would need a neighbour's. The neighbour
// owns those rows.
template <int Padded, int Rows, template <bool> class Weights>
struct Stretch {
  static constexpr int kRowsAtOnce = kThreads / Padded, kEach = Rows / kRowsAtOnce;
  using Sheet = float[kHistory + Rows][Padded];
  struct alignas(16) Sheets {
    Sheet of[kConvs];
  };

  const Batch& batch;
  const Stack& stack;
  const int channels;
  const int channel = threadIdx.x % Padded, ownRow = threadIdx.x / Padded, firstRow = ownRow * kEach;
  const int overlap = (stack.depth * kConvs - 1) * kHistory;
  const int begin = blockIdx.y * (Rows - overlap);  // in the window
  const Window window = int(blockIdx.x) < batch.step->windows ? batch.windows[blockIdx.x] : Window{};
  const bool first = blockIdx.y == 0, last = window.length <= begin + Rows;
  const bool needed = window.length > (first ? 0 : begin + overlap);

  DEVICE int at(int t) const { return (window.first + t) * channels + channel; }
  DEVICE int hiddenAt(int conv, int t) const {
    return ((window.first + t) * (kConvs - 1) + conv - 1) * channels + channel;
  }
  DEVICE int stateAt(const Block& block, int conv, int row) const {
    return block.state + (conv * kHistory + row) * channels + channel;
  }
  DEVICE bool inWindow(int t) const { return t < window.length && channel < channels; }

  // A convolution's input, from kHistory rows before the window on. There is no branch, which would
  // make each load wait for the last.
  DEVICE float input(const Block& block, int conv, int t) const {
    const float* from = t < 0 ? batch.loadedBy(blockIdx.x) : conv == 0 ? block.x : block.hidden;
    const int index = t < 0 ? stateAt(block, conv, kHistory + t) : conv == 0 ? at(t) : hiddenAt(conv, t);
    const bool there = inWindow(t) & ((t >= 0) | window.load);
    return there ? __ldg(from + index) : 0;
  }

  // A thread's part of a sheet, on its way to shared memory.
  struct Part {
    float values[kEach + 1];
  };

  template <typename Value>
  DEVICE Part fetch(int firstT, Value value) const {
    Part part;
#pragma unroll
    for (int pass = 0; pass <= kEach; pass++)
      part.values[pass] = value(firstT + min(pass * kRowsAtOnce + ownRow, kHistory + Rows - 1));
    return part;
  }

  DEVICE void stage(const Part& part, Sheet& sheet) const {
#pragma unroll
    for (int pass = 0; pass <= kEach; pass++) {
      const int row = pass * kRowsAtOnce + ownRow;
      if (row < kHistory + Rows) sheet[row][channel] = part.values[pass];
    }
  }

  // sums[r] += sheet[firstRow + r + shift][k] * weight(shift, k), over every shift and channel k.
  template <typename W>
  DEVICE void convolve(const Sheet& sheet, const typename W::Stage& staged, const float* weights,
                       float (&sums)[kEach]) const {
    if (channel >= channels) return;
#pragma unroll 2
    for (int k = 0; k < channels; k += 4) {
      float values[kEach + kHistory][4];
#pragma unroll
      for (int r = 0; r < kEach + kHistory; r++) load4(values[r], &sheet[firstRow + r][k]);
#pragma unroll
      for (int shift = 0; shift < kTaps; shift++) {
        float w[4];
        W::read4(w, staged, weights, channels, shift, channel, k);
#pragma unroll
        for (int term = 0; term < 4 * kEach; term++) {
          const int i = term / kEach, r = term % kEach;
          sums[r] += values[r + shift][i] * w[i];
        }
      }
    }
  }

  // The window's last stretch saves the last rows of a convolution's input.
  DEVICE void save(const Block& block, int conv, const Sheet& sheet) const {
    if (!window.save || !last || ownRow >= kHistory || channel >= channels) return;
    batch.stateOf(window)[stateAt(block, conv, ownRow)] = sheet[window.length - begin + ownRow][channel];
  }

  // What a thread fetches for one convolution on the way forward.
  struct Ahead {
    Weights<false> weights;
    float bias, history;
  };

  DEVICE void fetchAhead(Ahead& ahead, const Block& block, int conv) const {
    ahead.weights.fetch(block.weights[conv]);
    ahead.bias = __ldg(block.biases[conv] + min(channel, channels - 1));
    ahead.history = input(block, conv, ownRow % kHistory - kHistory);
  }

  DEVICE void forward() const {
    using W = Weights<false>;
    using Stages = typename W::Stage[kConvs];
    SHARED(Sheets, inputs);  // from begin - kHistory on
    SHARED(Stages, staged);
    if (!needed) return;
    const bool training = batch.training();
    const int ownedFrom = first ? 0 : begin + overlap;
    Ahead ahead[kConvs];
#pragma unroll
    for (int conv = 0; conv < kConvs; conv++) fetchAhead(ahead[conv], stack.blocks[0], conv);
    stage(fetch(begin - kHistory, [&](int t) { return input(stack.blocks[0], 0, t); }), inputs.of[0]);
#pragma unroll 1
    for (int level = 0; level < stack.depth; level++) {
      const Block& block = stack.blocks[level];
#pragma unroll
      for (int conv = 0; conv < kConvs; conv++) {
        const float bias = channel < channels ? ahead[conv].bias : 0;
        ahead[conv].weights.stage(staged[conv]);
        // A later stretch has no use for the history, but must not leave those rows unwritten.
        if ((first || conv > 0) && ownRow < kHistory) inputs.of[conv][ownRow][channel] = ahead[conv].history;
        __syncthreads();
        fetchAhead(ahead[conv], stack.blocks[min(level + 1, stack.depth - 1)], conv);
        save(block, conv, inputs.of[conv]);
        float sums[kEach] = {};
        convolve<W>(inputs.of[conv], staged[conv], block.weights[conv], sums);
#pragma unroll
        for (int r = 0; r < kEach; r++) {
          const int row = kHistory + firstRow + r, t = begin + firstRow + r;
          const bool owned = t >= ownedFrom && inWindow(t);
          if (conv == kConvs - 1) {
            float& value = inputs.of[0][row][channel];
            value = relu(sums[r] + bias + value);
            if (owned) block.y[at(t)] = value;
          } else {
            const float value = relu(sums[r] + bias);
            inputs.of[conv + 1][row][channel] = value;
            if (training && owned) block.hidden[hiddenAt(conv + 1, t)] = value;
          }
        }
      }
    }
  }

  // What a thread fetches for one convolution on the way back.
  struct Behind {
    Weights<true> weights;
    Part input;
  };

  DEVICE void fetchBehind(Behind (&behind)[kConvs], const Block& block) const {
#pragma unroll
    for (int conv = 0; conv < kConvs; conv++) {
      behind[conv].weights.fetch(block.weights[conv]);
      behind[conv].input = fetch(begin - kHistory, [&](int t) { return input(block, conv, t); });
    }
  }

  // The gradient of the stack's last sum, before its ReLU.
  DEVICE Part fetchGradient(const float* dy) const {
    auto of = [&](const float* matrix) {
      return fetch(begin, [&](int t) { return inWindow(t) ? __ldg(matrix + at(t)) : 0; });
    };
    Part gradient = of(dy);
    const Part y = of(stack.blocks[stack.depth - 1].y);
#pragma unroll
    for (int pass = 0; pass <= kEach; pass++) gradient.values[pass] *= float(y.values[pass] > 0);
    return gradient;
  }

  // Each thread block leaves partial sums of (depth, kConvs, kTaps * channels + 1, channels):
  // weights, then bias.
  DEVICE void backward(const float* dy, Sink dx, float* partials) const {
    using W = Weights<true>;
    using Stages = typename W::Stage[kConvs];
    SHARED(Sheets, inputs);    // from begin - kHistory on
    SHARED(Sheets, dOutputs);  // from begin on, before the ReLU
    SHARED(Stages, staged);
    const int convSize = (kTaps * channels + 1) * channels, stackSize = stack.depth * kConvs * convSize;
    partials += (blockIdx.x * gridDim.y + blockIdx.y) * stackSize;
    if (!needed) {
      for (int i = threadIdx.x; i < stackSize; i += kThreads) partials[i] = 0;
      return;
    }
    const int ownedRows = last ? window.length - begin : Rows - overlap;
    Behind behind[kConvs];
    fetchBehind(behind, stack.blocks[stack.depth - 1]);
    Sheet& dSum = dOutputs.of[kConvs - 1];
    stage(fetchGradient(dy), dSum);
#pragma unroll
    for (int conv = 0; conv < kConvs - 1; conv++)
      if (ownRow < kHistory) dOutputs.of[conv][Rows + ownRow][channel] = 0;
#pragma unroll 1
    for (int level = stack.depth - 1; level >= 0; level--) {
      const Block& block = stack.blocks[level];
#pragma unroll
      for (int conv = 0; conv < kConvs; conv++) {
        behind[conv].weights.stage(staged[conv]);
        stage(behind[conv].input, inputs.of[conv]);
      }
      float dSumBelow[kEach];
#pragma unroll
      for (int conv = kConvs - 1; conv >= 0; conv--) {
        __syncthreads();
        if (conv == kConvs - 1) fetchBehind(behind, stack.blocks[max(level - 1, 0)]);
        float sums[kEach] = {};
        convolve<W>(dOutputs.of[conv], staged[conv], block.weights[conv], sums);
#pragma unroll
        for (int r = 0; r < kEach; r++) {
          const int row = firstRow + r;
          const bool passes = inputs.of[conv][kHistory + row][channel] > 0;
          if (conv > 0) {
            dOutputs.of[conv - 1][row][channel] = passes ? sums[r] : 0;
          } else {
            const float dInput = sums[r] + dSum[row][channel];
            if (level == 0 && row < ownedRows && channel < channels) dx.put(at(begin + row), dInput);
            dSumBelow[r] = passes ? dInput : 0;
          }
        }
      }
      for (int conv = 0; conv < kConvs; conv++) {
        weightGradient(inputs.of[conv], dOutputs.of[conv], ownedRows,
                       partials + (level * kConvs + conv) * convSize);
      }
      __syncthreads();  // the sheets are free for the block below
#pragma unroll
      for (int r = 0; r < kEach; r++) dSum[firstRow + r][channel] = dSumBelow[r];
    }
  }

  // A thread sums every tap between one input channel and one output channel.
  DEVICE void weightGradient(const Sheet& x, const Sheet& d, int rows, float* partials) const {
    if (channel >= channels) return;
    for (int k = ownRow; k < channels; k += kRowsAtOnce) {
      float older = x[0][k], old = x[1][k], sums[kTaps] = {}, bias = 0;
#pragma unroll 6
      for (int row = 0; row < rows; row++) {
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

using TunedStretch = Stretch<16, 64, StagedWeights>;
using AnyStretch = Stretch<64, 28, CachedWeights>;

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
