// The tasks that end a forward pass.
#pragma once
#include "row.cuh"

// Appends the batch's logits to those that wait for the host.
struct KeepLogits {
  const float* logits;
  float* kept;

  DEVICE void run(const Row& row) const {
    if (laneInWarp() == 0) kept[row.step->logitsAt + row.index] = logits[row.index];
  }
};

// The gradient is that of the unscaled loss: the update applies the scale, which keeps the tables'
// fixed point independent of it.
struct CrossEntropy {
  const float* logits;
  const unsigned char* outcomes;
  Sink dLogits;
  double* totals;  // (rows) running sums

  DEVICE void run(const Row& row) const {
    if (laneInWarp() > 0) return;
    const float sign = outcomes[row.source] ? -1 : 1;
    const float against = sign * logits[row.index];
    dLogits.put(row.index, sign / (1 + expf(-against)));
    totals[row.index] += relu(against) + log1pf(expf(-fabsf(against)));
  }
};
