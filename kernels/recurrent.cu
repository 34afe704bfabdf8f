// Lays an LSTM's recurrent weights out as the threads of its scan read them (recurrent.cuh).
#include "recurrent.cuh"

// The blocks are those of the scan. The grid is (quads of a thread, directions).
KERNEL(pack_recurrent, kGroup* kMaxDim, 1, Batch, const float* weights, int dim, float* forward, float* backward) {
  const int n = blockIdx.x, units = blockUnits();
  auto weight = [&](int k, int gate, int j) {
    return k < dim && j < dim ? __ldg(weights + (k * kGates + gate) * dim + j) : 0;
  };
  float quad[4];
#pragma unroll
  for (int q = 0; q < 4; q++) {
    const int column = termOf<kBackwardLanes>(n);
    quad[q] = blockIdx.y == 0 ? weight(termOf<kForwardLanes>(n), q, ownUnit())
                              : weight(ownUnit() ^ q, column / units, column % units);
  }
  float4* packed = reinterpret_cast<float4*>(blockIdx.y == 0 ? forward : backward);
  packed[n * blockDim.x + threadIdx.x] = {quad[0], quad[1], quad[2], quad[3]};
}
