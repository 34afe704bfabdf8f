// The products with an LSTM's recurrent weights W (dim, 4 dim), for a block that walks a group of
// four recurrences at once.
//
// Thread 4 j + q owns unit j of recurrence q. For a product, neighbouring lanes split the terms:
// each multiplies its own weights by all four recurrences' values, so that one 16-byte read of
// shared memory feeds 16 multiplications. They then exchange sums until each has its own.
//
// A block has 4 threads for each unit, with the units rounded up to 16. A thread's weights come in
// quads of four, padded with zeros and laid out by pack_recurrent, so that a warp reads each quad with
// one coalesced load and no test of bounds. As many quads as fit stay in registers. The rest are
// read at each step, and up to 128 units those fit the first-level cache of an H100.
#pragma once
#include "common.cuh"

constexpr int kGates = 4;  // input, forget, output, candidate
constexpr int kGroup = 4;
constexpr int kMaxDim = 256;
constexpr int kBankSkew = 8;  // puts the four recurrences' values in different banks

DEVICE int blockUnits() { return blockDim.x / kGroup; }
DEVICE int ownUnit() { return threadIdx.x / kGroup; }
DEVICE int ownMember() { return threadIdx.x % kGroup; }

// sums[m] is meant for the lane whose number differs from this one's by the bits of m. Returns the
// total of those meant for this lane.
template <int Lanes>
DEVICE float exchange(float* sums) {
  if constexpr (Lanes == 1) {
    return sums[0];
  } else {
#pragma unroll
    for (int m = 0; m < Lanes / 2; m++) sums[m] += fromLane(Lanes / 2, sums[m + Lanes / 2]);
    return exchange<Lanes / 2>(sums);
  }
}

// How many neighbouring lanes split the terms of a product. Forward, a quad is one unit's four gates.
// Backward, it is four neighbouring units.
constexpr int kForwardLanes = 4, kBackwardLanes = 16;

// The term that this thread's quad n multiplies.
template <int Lanes>
DEVICE int termOf(int n) {
  return n / 4 * 4 * Lanes + threadIdx.x % Lanes * 4 + n % 4;
}

struct Packed {
  const float *forward, *backward;  // each (units / 4, threads of a block, 4)
};

// Most is the greatest number of units, and a thread holds the quads of the first Held.
template <int Most, int Held>
struct Units {
  static constexpr int kMost = Most, kHeldQuads = Held / 4;
  static DEVICE int count() { return Held == Most ? Most : blockUnits(); }
};

template <typename U, int Lanes>
struct Product {
  struct alignas(16) Values {
    float of[kGroup][U::kMost * Lanes / 4 + kBankSkew];
  };

  const float4* quads;
  float4 held[U::kHeldQuads ? U::kHeldQuads : 1];

  DEVICE Product(const float* packed) : quads(reinterpret_cast<const float4*>(packed) + threadIdx.x) {
#pragma unroll
    for (int n = 0; n < U::kHeldQuads; n++) held[n] = __ldg(quads + n * kGroup * U::count());
  }

  // sums[q * kGroup + m] is by place in a quad, and then by recurrence.
  DEVICE void multiply(const Values& values, float (&sums)[4 * kGroup]) const {
#pragma unroll
    for (int n = 0; n < U::kHeldQuads; n += 4) addTerms(values, n, held + n, sums);
    const int threads = kGroup * U::count();
    const float4* next = quads + U::kHeldQuads * threads;
#pragma unroll 1
    for (int n = U::kHeldQuads; n < U::count() / 4; n += 4) {
      float4 read[4];
#pragma unroll
      for (int i = 0; i < 4; i++, next += threads) read[i] = __ldg(next);
      addTerms(values, n, read, sums);
    }
  }

  static DEVICE void addTerms(const Values& values, int n, const float4* four, float (&sums)[4 * kGroup]) {
#pragma unroll
    for (int m = 0; m < kGroup; m++) {
      float terms[4];
      load4(terms, &values.of[ownMember() ^ m][n * Lanes + termOf<Lanes>(0)]);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        sums[m] += terms[i] * four[i].x;
        sums[kGroup + m] += terms[i] * four[i].y;
        sums[2 * kGroup + m] += terms[i] * four[i].z;
        sums[3 * kGroup + m] += terms[i] * four[i].w;
      }
    }
  }
};

// gates += hidden W.
template <typename U>
struct GatesProduct : Product<U, kForwardLanes> {
  using Base = Product<U, kForwardLanes>;
  using Base::Base;

  DEVICE void addTo(float (&gates)[kGates], const typename Base::Values& hidden) const {
    float sums[kGates * kGroup] = {};
    this->multiply(hidden, sums);
#pragma unroll
    for (int gate = 0; gate < kGates; gate++) gates[gate] += exchange<kGroup>(sums + gate * kGroup);
  }
};

// dHidden = dGates W'. Gate g of unit j is at g * U::count() + j of the values.
template <typename U>
struct HiddenProduct : Product<U, kBackwardLanes> {
  using Base = Product<U, kBackwardLanes>;
  using Base::Base;

  DEVICE float of(const typename Base::Values& dGates) const {
    float sums[kBackwardLanes] = {};
    this->multiply(dGates, sums);
    return exchange<kBackwardLanes>(sums);
  }
};

using Units32 = Units<32, 32>;
using Units64 = Units<64, 64>;
using Units128 = Units<128, 32>;
using Units256 = Units<kMaxDim, 0>;

// One LSTM unit's step. gates go in as sums and come out activated. Returns the output.
DEVICE float lstmForward(float (&gates)[kGates], float& cell) {
#pragma unroll
  for (int gate = 0; gate < 3; gate++) gates[gate] = sigmoid(gates[gate]);
  gates[3] = quickTanh(gates[3]);
  cell = gates[1] * cell + gates[0] * gates[3];
  return gates[2] * quickTanh(cell);
}

// gates go in activated and come out as the gradients of their sums. dCell moves one step back.
DEVICE void lstmBackward(float (&gates)[kGates], float cellBefore, float dOutput, float& dCell) {
  const float input = gates[0], forget = gates[1], output = gates[2], candidate = gates[3];
  const float squashed = quickTanh(forget * cellBefore + input * candidate);
  dCell += dOutput * output * (1 - squashed * squashed);
  gates[0] = dCell * candidate * input * (1 - input);
  gates[1] = dCell * cellBefore * forget * (1 - forget);
  gates[2] = dOutput * squashed * output * (1 - output);
  gates[3] = dCell * input * (1 - candidate * candidate);
  dCell *= forget;
}
