// The end of a training step: finishes each weight's gradient, then stores it or applies AdamW.
#include "jobs.cuh"
#include "table.cuh"

// The session's flat buffers.
struct Flat {
  float *weights, *gradients, *firstMoments, *secondMoments;
};

struct Scales {
  float rate, decay;
};

DEVICE void update(const Step& step, const Flat& flat, Scales scales, int at, float unscaled) {
  const float g = unscaled * step.lossScale;
  if (step.mode != kLearn) {
    flat.gradients[at] = g;
    return;
  }
  const float w = flat.weights[at];
  const float m = 0.9f * flat.firstMoments[at] + 0.1f * g;
  const float v = 0.999f * flat.secondMoments[at] + 0.001f * g * g;
  const float direction = step.correction1 * m / (sqrtf(step.correction2 * v) + 1e-8f);
  flat.firstMoments[at] = m;
  flat.secondMoments[at] = v;
  flat.weights[at] = w - step.rate * scales.rate * (direction + step.decay * scales.decay * w);
}

// Up to a warp's width of one dense parameter, whose gradient is the sum of `count` partial sums.
struct Chunk {
  const float* partials;
  int count, stride;
  int offset, length;  // in the flat buffers
  Scales scales;
};

// One block per chunk: a lane is a weight, and the warps share out its partial sums.
KERNEL(update_dense, kThreads, 1, Batch batch, const Chunk* chunks, Flat flat) {
  constexpr int kWarps = kThreads / kWarp;
  using Sums = float[kWarps][kWarp];
  SHARED(Sums, sums);
  const Chunk chunk = chunks[blockIdx.x];
  const int lane = laneInWarp(), warp = threadIdx.x / kWarp;
  float sum = 0;
  if (lane < chunk.length) {
#pragma unroll 8
    for (int i = warp; i < chunk.count; i += kWarps) sum += __ldg(chunk.partials + i * chunk.stride + lane);
  }
  sums[warp][lane] = sum;
  __syncthreads();
  if (warp > 0 || lane >= chunk.length) return;
  for (int i = 1; i < kWarps; i++) sum += sums[i][lane];
  update(*batch.step, flat, chunk.scales, chunk.offset + lane, sum);
}

struct Table {
  TableGradient gradient;
  int width;
  Flat flat;  // from the table on
  Scales scales;
};

// A table's blocks stride over the elements of its touched rows only.
KERNEL(update_tables, kThreads, 1, Batch batch, const __grid_constant__ Jobs<Table> tables) {
  tables.share([&](const Table& table, int block, int blocks) {
    const Step step = *batch.step;
    const TableGradient& gradient = table.gradient;
    const unsigned width = table.width, elements = gradient.tally->touched[step.serial % 2] * width;
    const unsigned first = block * kThreads + threadIdx.x;
    const bool overflowed = gradient.tally->overflowed == step.serial;
    if (first == 0) gradient.tally->touched[(step.serial + 1) % 2] = 0;
    for (unsigned i = first; i < elements; i += blocks * kThreads) {
      const int at = gradient.touchedRows[i / width] * width + i % width;
      const float sum = static_cast<long long>(gradient.sums[at]) / kFixedOne;
      gradient.sums[at] = 0;
      update(step, table.flat, table.scales, at, overflowed ? NAN : sum);
    }
  });
}
