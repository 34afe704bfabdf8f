// The products with an LSTM's recurrent weights W (dim, 4 dim), for a block that walks a group of
// four recurrences at once.
//
// Thread 4 j + q owns unit j of recurrence q. For a product, neighbouring lanes split the terms:
// each multiplies its own weights by all four recurrences' values, so that one 16-byte read of
// shared memory feeds 16 multiplications. They then exchange sums until each has its own.
//
// With Padded > 0 the weights stay in registers, for any dim up to Padded, and the block has
// 4 Padded threads. With Padded = 0 they are read through the cache at each step, and the block has
// 4 threads for each unit, with the units rounded up to 16.
#pragma once
#include "common.cuh"

constexpr int kGates = 4;  // input, forget, output, candidate
constexpr int kGroup = 4;
constexpr int kMaxDim = 256;
constexpr int kBankSkew = 8;  // puts the four recurrences' values in different banks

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

// gates += hidden W. Four lanes split the terms of one unit's gates.
template <int Padded>
struct GatesProduct {
  struct alignas(16) Values {
    float of[kGroup][(Padded ? Padded : kMaxDim) + kBankSkew];
  };

  const float* weights;
  int dim;
  float held[Padded ? Padded / 4 : 1][kGates];

  DEVICE float weight(int k, int gate) const {
    return k < dim && ownUnit() < dim ? __ldg(weights + (k * kGates + gate) * dim + ownUnit()) : 0;
  }
  static DEVICE int term(int n) { return n / 4 * 16 + ownMember() * 4 + n % 4; }

  DEVICE GatesProduct(const float* weights, int dim) : weights(weights), dim(dim) {
#pragma unroll
    for (int n = 0; n < Padded; n++) held[n / kGates][n % kGates] = weight(term(n / kGates), n % kGates);
  }

  DEVICE void addTo(float (&gates)[kGates], const Values& hidden) const {
    float sums[kGates][kGroup] = {};
    auto addTerms = [&](int n, auto weightOf) {
#pragma unroll
      for (int m = 0; m < kGroup; m++) {
        float h[4];
        load4(h, &hidden.of[ownMember() ^ m][term(n)]);
#pragma unroll
        for (int i = 0; i < 4 * kGates; i++)
          sums[i % kGates][m] += h[i / kGates] * weightOf(n + i / kGates, i % kGates);
      }
    };
    if constexpr (Padded > 0) {
#pragma unroll
      for (int n = 0; n < Padded / 4; n += 4) addTerms(n, [&](int n, int gate) { return held[n][gate]; });
    } else {
#pragma unroll 1
      for (int n = 0; 4 * n < dim; n += 4)
        addTerms(n, [&](int n, int gate) { return weight(term(n), gate); });
    }
#pragma unroll
    for (int gate = 0; gate < kGates; gate++) gates[gate] += exchange<kGroup>(sums[gate]);
  }
};

// dHidden = dGates W'. Sixteen lanes split the terms of four units.
template <int Padded>
struct HiddenProduct {
  static constexpr int kLanes = 16, kUnits = kLanes / kGroup;

  // Gate g of unit j is at g * units() + j.
  struct alignas(16) Values {
    float of[kGroup][kGates * (Padded ? Padded : kMaxDim) + kBankSkew];
  };

  const float* weights;
  int dim;
  float held[Padded ? Padded / 4 : 1][kUnits];

  static DEVICE int units() { return Padded ? Padded : blockDim.x / kGroup; }
  DEVICE float weight(int gate, int j, int flippedBits) const {
    const int k = ownUnit() ^ flippedBits;
    return k < dim && j < dim ? __ldg(weights + (k * kGates + gate) * dim + j) : 0;
  }
  static DEVICE int term(int n) { return n / 4 * 4 * kLanes + threadIdx.x % kLanes * 4 + n % 4; }

  DEVICE HiddenProduct(const float* weights, int dim) : weights(weights), dim(dim) {
#pragma unroll
    for (int n = 0; n < Padded; n++) {
      const int column = term(n / kUnits);
      held[n / kUnits][n % kUnits] = weight(column / units(), column % units(), n % kUnits);
    }
  }

  DEVICE float of(const Values& dGates) const {
    float sums[kLanes] = {};  // by unit, then by member
    if constexpr (Padded > 0) {
#pragma unroll
      for (int pass = 0; pass < Padded / 4; pass++) {
        const int n = pass / kGroup * 4, m = pass % kGroup;
        float d[4];
        load4(d, &dGates.of[ownMember() ^ m][term(n)]);
#pragma unroll
        for (int i = 0; i < 4 * kUnits; i++)
          sums[i % kUnits * kGroup + m] += d[i / kUnits] * held[n + i / kUnits][i % kUnits];
      }
    } else {
#pragma unroll 1
      for (int j = threadIdx.x % kLanes; j < dim; j += kLanes) {
#pragma unroll
        for (int i = 0; i < kGates * kLanes; i++) {
          const int gate = i / kLanes, m = i % kLanes;
          sums[m] += dGates.of[ownMember() ^ m % kGroup][gate * units() + j] * weight(gate, j, m / kGroup);
        }
      }
    }
    return exchange<kLanes>(sums);
  }
};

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
