// LSTM along whole windows, in one launch each way.
//
// A block walks four windows, with one thread per unit of each (recurrent.cuh), until the longest
// ends. A step has one barrier, because steps alternate between two shared buffers. The recurrent
// weights' gradient is an ordinary product (linear.cu).
#include "recurrent.cuh"

struct LstmScan {
  const float* gateInputs;
  Packed recurrent;
  // Kept in training.
  float *hiddens, *cells;  // (rows, dim) before each row's step
  float* gates;            // (rows, 4 dim) activated; then the gradients of their sums
  int dim, state, before;
};

struct LstmWalker {
  const LstmScan& m;
  const int dim = m.dim, unit = ownUnit(), index = blockIdx.x * kGroup + ownMember();
  Window window = {};  // empty for a thread with no window or no unit, which holds zeros
  int steps = 0;       // of the block

  DEVICE LstmWalker(const Batch& batch, const LstmScan& m) : m(m) {
    const int windows = batch.step->windows, first = blockIdx.x * kGroup;
    for (int i = first; i < min(first + kGroup, windows); i++) steps = max(steps, batch.windows[i].length);
    if (index < windows && unit < dim) window = batch.windows[index];
  }

  DEVICE int at(int t) const { return (window.first + t) * dim + unit; }
  DEVICE int gateAt(int t, int gate) const { return ((window.first + t) * kGates + gate) * dim + unit; }

  DEVICE void fetch(float (&gates)[kGates], const float* from, int t) const {
#pragma unroll
    for (int gate = 0; gate < kGates; gate++) gates[gate] = t < window.length ? from[gateAt(t, gate)] : 0;
  }

  template <typename U>
  DEVICE void forward(const Batch& batch, float* y) const {
    using Product = GatesProduct<U>;
    using Buffers = typename Product::Values[2];
    SHARED(Buffers, shared);
    const Product product(m.recurrent.forward);
    const bool keeping = batch.training();
    float hidden = 0, cell = 0;
    if (window.load) hidden = batch.loadedBy(index)[m.state + unit], cell = batch.loadedBy(index)[m.state + dim + unit];
#pragma unroll 1
    for (int t = 0; t < steps; t++) {
      float gates[kGates];
      fetch(gates, m.gateInputs, t);
      shared[t & 1].of[ownMember()][unit] = hidden;
      __syncthreads();
      product.addTo(gates, shared[t & 1]);
      if (t >= window.length) continue;
      const float before = hidden;
      if (keeping) m.hiddens[at(t)] = hidden, m.cells[at(t)] = cell;
      hidden = lstmForward(gates, cell);
      y[at(t)] = m.before ? before : hidden;
#pragma unroll
      for (int gate = 0; gate < kGates; gate++)
        if (keeping) m.gates[gateAt(t, gate)] = gates[gate];
    }
    if (window.save) batch.stateOf(window)[m.state + unit] = hidden, batch.stateOf(window)[m.state + dim + unit] = cell;
  }

  // What a backward step reads.
  struct Kept {
    float gates[kGates], cell, dy;
  };

  DEVICE Kept fetchKept(const float* dy, int t) const {
    Kept kept;
    fetch(kept.gates, m.gates, t);
    kept.cell = t < window.length ? __ldg(m.cells + at(t)) : 0;
    kept.dy = t + m.before < window.length ? __ldg(dy + at(t + m.before)) : 0;
    return kept;
  }

  template <typename U>
  DEVICE void backward(const float* dy, Sink dGateInputs) const {
    using Product = HiddenProduct<U>;
    using Buffers = typename Product::Values[2];
    SHARED(Buffers, shared);
    if (steps == 0) return;
    const Product product(m.recurrent.backward);
    float dHidden = 0, dCell = 0;
    Kept kept = fetchKept(dy, steps - 1);
#pragma unroll 1
    for (int t = steps - 1; t >= 0; t--) {
      float(&gates)[kGates] = kept.gates;
      if (t < window.length) lstmBackward(gates, kept.cell, dHidden + kept.dy, dCell);
#pragma unroll
      for (int gate = 0; gate < kGates; gate++) {
        shared[t & 1].of[ownMember()][gate * U::count() + unit] = gates[gate];
        if (t < window.length) m.gates[gateAt(t, gate)] = gates[gate], dGateInputs.put(gateAt(t, gate), gates[gate]);
      }
      __syncthreads();
      kept = fetchKept(dy, max(t - 1, 0));  // arrives during the product
      dHidden = product.of(shared[t & 1]);
    }
  }
};

#define LSTM_KERNELS(variant, units, threads)                                                          \
  KERNEL(lstm_forward_##variant, threads, 1, Batch batch, LstmScan m, float* y) {                           \
    LstmWalker(batch, m).forward<units>(batch, y);                                                     \
  }                                                                                                     \
  KERNEL(lstm_backward_##variant, threads, 1, Batch batch, LstmScan m, const float* dy, Sink dGateInputs) { \
    LstmWalker(batch, m).backward<units>(dy, dGateInputs);                                             \
  }

LSTM_KERNELS(upto32, Units32, 128)
LSTM_KERNELS(upto64, Units64, 256)
LSTM_KERNELS(upto128, Units128, 512)
LSTM_KERNELS(upto256, Units256, 1024)
