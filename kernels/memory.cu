// MemoryScan: erase, add and the LSTM on every slot, along whole windows, in one launch each way.
//
// A block walks four slots of one window, with one thread per element (recurrent.cuh). The grid is
// windows x groups of slots, and its blocks never wait for each other. A step has one barrier,
// because steps alternate between two shared buffers, and its inputs are fetched a step ahead.
//
// Sums over slots are no part of the recurrence, so a block leaves its group's share, and
// shares.cuh adds them up. The recurrent weights' gradient is an ordinary product (linear.cu).
#include "shares.cuh"

struct Memory {
  const float *attention, *erase, *add, *gateInputs;
  const float* initial;
  Packed recurrent;
  // Kept in training. The backward scan replaces the last two with the operands of the recurrent
  // weights' gradient.
  float* memories;  // (rows, slots, dim) before each row's write
  float* cells;     // (rows, slots, dim) likewise; then the LSTM's hidden input
  float* gates;     // (rows, slots, 4 dim) activated; then the gradients of their sums
  int slots, dim, state;
};

template <bool Lstm>
struct Walker {
  static constexpr int kShared = Lstm ? kVectors + kGates : kVectors;

  const Memory& m;
  const int dim;
  const int groups = ceilDiv(m.slots, kGroup);
  const int windowIndex = blockIdx.x / groups, group = blockIdx.x % groups;
  const int slot = group * kGroup + ownMember(), unit = ownUnit();
  const bool live = slot < m.slots && unit < dim;  // the other threads hold zeros
  const int element = slot * dim + unit;

  struct Inputs {
    float w, erase, add, gates[kGates];
    float dRead, memory, cell;  // backward only
  };

  DEVICE int at(int row) const { return row * m.slots * dim + element; }
  DEVICE int gatesAt(int row) const { return (row * m.slots + slot) * kGates * dim + unit; }

  template <bool Backward>
  DEVICE Inputs fetch(int row, const float* dRead = nullptr) const {
    Inputs r = {};
    if (!live) return r;
    r.w = __ldg(m.attention + (row * m.slots + slot));
    r.erase = __ldg(m.erase + (row * dim + unit));
    r.add = __ldg(m.add + (row * dim + unit));
    if (Backward) r.dRead = __ldg(dRead + (row * dim + unit)), r.memory = __ldg(m.memories + at(row));
    if (!Lstm) return r;
    if (Backward) r.cell = m.cells[at(row)];
    const float* gates = Backward ? m.gates + gatesAt(row) : m.gateInputs + (row * kGates * dim + unit);
#pragma unroll
    for (int gate = 0; gate < kGates; gate++) r.gates[gate] = gates[gate * dim];
    return r;
  }

  DEVICE void keep(int row, const float (&gates)[kGates], float cell) const {
    m.cells[at(row)] = cell;
    float* to = m.gates + gatesAt(row);
#pragma unroll
    for (int gate = 0; gate < kGates; gate++) to[gate * dim] = gates[gate];
  }

  // reads is (rows, groups, dim).
  template <typename U>
  DEVICE void forward(const Batch& batch, float* reads) const {
    using Product = GatesProduct<U>;
    using Buffers = typename Product::Values[2];
    SHARED(Buffers, hidden);
    if (windowIndex >= batch.step->windows) return;
    const Window window = batch.windows[windowIndex];
    const bool keeping = live && batch.training();
    const int memoryAt = m.state + element, cellAt = memoryAt + m.slots * dim;
    float memory = 0, cell = 0;
    if (live) memory = window.load ? batch.loadedBy(windowIndex)[memoryAt] : m.initial[element];
    if (Lstm && live && window.load) cell = batch.loadedBy(windowIndex)[cellAt];
    const Product product(m.recurrent.forward);

    const int last = window.first + window.length - 1;
    Inputs next = fetch<false>(window.first);
#pragma unroll 1
    for (int row = window.first; row <= last; row++) {
      Inputs r = next;
      next = fetch<false>(min(row + 1, last));
      const float before = memory;
      memory = before * (1 - r.w * r.erase) + r.w * r.add;
      if constexpr (Lstm) {
        hidden[row & 1].of[ownMember()][unit] = r.w * memory;
        __syncthreads();  // the hidden values are complete
        product.addTo(r.gates, hidden[row & 1]);
        const float cellBefore = cell;
        memory = lstmForward(r.gates, cell);
        if (keeping) keep(row, r.gates, cellBefore);
      }
      const float read = laneSum<1, kGroup>(r.w * before);
      if (live && ownMember() == 0) reads[(row * groups + group) * dim + unit] = read;
      if (keeping) m.memories[at(row)] = before;
    }
    if (!live || !window.save) return;
    batch.stateOf(window)[memoryAt] = memory;
    if (Lstm) batch.stateOf(window)[cellAt] = cell;
  }

  template <typename U>
  DEVICE void backward(const Batch& batch, const float* dRead, const MemoryShares& shares) const {
    using Product = HiddenProduct<U>;
    using Buffers = typename Product::Values[2];
    SHARED(Buffers, dGates);
    float* dInitial = shares.initial + (windowIndex * m.slots * dim + element);
    if (windowIndex >= batch.step->windows) {
      if (live) *dInitial = 0;
      return;
    }
    const Window window = batch.windows[windowIndex];
    const Product product(m.recurrent.backward);
    const int units = U::count(), warps = units * kGroup / kWarp;
    const int summedGate = threadIdx.x / units, summedUnit = threadIdx.x % units;
    float dMemory = 0, dCell = 0;

    const int last = window.first + window.length - 1;
    Inputs next = fetch<true>(last, dRead);
#pragma unroll 1
    for (int row = last; row >= window.first; row--) {
      Inputs r = next;
      // Above the barrier, the compiler puts a copy that waits for these loads just after them.
      auto prefetch = [&] { next = fetch<true>(max(row - 1, window.first), dRead); };
      if constexpr (!Lstm) prefetch();
      const int vectorsAt = (row * groups + group) * kShared * dim;
      const float kept = 1 - r.w * r.erase;
      float dWritten = dMemory, dw = r.dRead * r.memory;
      if constexpr (Lstm) {
        auto& buffer = dGates[row & 1];
        const float written = r.memory * kept + r.w * r.add;
        lstmBackward(r.gates, r.cell, dMemory, dCell);
#pragma unroll
        for (int gate = 0; gate < kGates; gate++) buffer.of[ownMember()][gate * units + unit] = r.gates[gate];
        if (live) keep(row, r.gates, r.w * written);
        __syncthreads();  // the gates' gradients are complete
        prefetch();
        const float dHidden = product.of(buffer);
        dWritten = dHidden * r.w;
        dw += dHidden * written;
        float sum = 0;
#pragma unroll
        for (int member = 0; member < kGroup; member++) sum += buffer.of[member][threadIdx.x];
        if (summedUnit < dim) shares.vectors[vectorsAt + (kVectors + summedGate) * dim + summedUnit] = sum;
      }
      dMemory = dWritten * kept + r.dRead * r.w;

      dw = laneSum<kGroup>(dw + dWritten * (r.add - r.memory * r.erase));
      if (laneInWarp() < kGroup && slot < m.slots) {
        shares.attention[(row * m.slots + slot) * warps + threadIdx.x / kWarp] = dw;
      }
      // Even lanes gather the erase vector's gradient, and odd lanes the add vector's.
      const float dAdd = dWritten * r.w, dErase = -dAdd * r.memory;
      const bool odd = ownMember() % 2;
      const float share = laneSum<2, kGroup>((odd ? dAdd : dErase) + fromLane(1, odd ? dErase : dAdd));
      if (ownMember() < kVectors && unit < dim) shares.vectors[vectorsAt + ownMember() * dim + unit] = share;
    }
    if (live) *dInitial = window.load ? 0 : dMemory;
  }
};

#define MEMORY_KERNELS(variant, lstm, units, dim, threads, blocks)                             \
  KERNEL(memory_forward_##variant, threads, blocks, Batch batch, Memory m, float* reads) {      \
    Walker<lstm>{m, dim}.forward<units>(batch, reads);                                         \
  }                                                                                             \
  KERNEL(memory_backward_##variant, threads, blocks, Batch batch, Memory m, const float* dRead, \
         MemoryShares shares) {                                                                 \
    Walker<lstm>{m, dim}.backward<units>(batch, dRead, shares);                                \
  }

// The first two know their width as they are compiled.
MEMORY_KERNELS(32, true, Units32, 32, 128, 4)
MEMORY_KERNELS(64, true, Units64, 64, 256, 2)
MEMORY_KERNELS(upto32, true, Units32, m.dim, 128, 3)
MEMORY_KERNELS(upto64, true, Units64, m.dim, 256, 1)
MEMORY_KERNELS(upto128, true, Units128, m.dim, 512, 1)
MEMORY_KERNELS(upto256, true, Units256, m.dim, 1024, 1)
MEMORY_KERNELS(plain, false, Units256, m.dim, 1024, 1)
