// Pool. Each row is linked to the nearest rows of its window that have its key, one each way. A row
// finds what it recalls by following the links back, and who recalled it by following them on.
#include "window.cuh"

constexpr int kMaxPoolInputs = 5;

struct Pool {
  const float* inputs[kMaxPoolInputs];
  const float* weight;  // or null
  int width, own, recall;

  DEVICE int count() const { return own + (recall > 0); }
  DEVICE int places() const { return own + recall; }
};

struct PoolRows {
  float* scores;         // (rows, inputs)
  int *earlier, *later;  // (rows) -1 for none
};

// Both are (rows, places), by a member's place in its row's list.
struct PoolMembers {
  float *shares, *dScores;
};

struct PoolSinks {
  Sink of[kMaxPoolInputs];
};

// Calls visit(place, the member's values, its score).
template <typename Visit>
DEVICE void eachMember(const Pool& p, const PoolRows& rows, int row, Visit visit) {
  for (int place = 0; place < p.places(); place++) {
    if (place >= p.own && (row = rows.earlier[row]) < 0) return;
    const int input = min(place, p.own);
    visit(place, p.inputs[input] + row * p.width, rows.scores[row * p.count() + input]);
  }
}

DEVICE RunningSoftmax overMembers(const Pool& p, const PoolRows& rows, int row) {
  RunningSoftmax softmax;
  eachMember(p, rows, row, [&](int, const float*, float score) { softmax.add(score); });
  return softmax;
}

// One thread per row of each input.
KERNEL(pool_prepare, kThreads, 1, Batch batch, const __grid_constant__ Pool p, const int* keys, Places places,
       PoolRows rows) {
  const int row = threadInGrid() / p.count(), input = threadInGrid() % p.count();
  if (row >= batch.rows()) return;
  rows.scores[threadInGrid()] = p.weight ? innerProduct(p.weight, p.inputs[input] + row * p.width, p.width) : 0;
  if (input < p.own) return;
  const Window window = windowOf(batch, row);
  auto nearest = [&](int step) {
    auto keyAt = [&](int t) { return keys[places.of(window.start + t)]; };
    for (int t = row - window.first + step; t >= 0 && t < window.length; t += step)
      if (keyAt(t) == keyAt(row - window.first)) return window.first + t;
    return -1;
  };
  rows.earlier[row] = nearest(-1);
  rows.later[row] = nearest(1);
}

// One thread per element.
KERNEL(pool_forward, kThreads, 1, Batch batch, const __grid_constant__ Pool p, PoolRows rows, float* y) {
  const int at = threadInGrid(), row = at / p.width;
  if (row >= batch.rows()) return;
  const RunningSoftmax softmax = overMembers(p, rows, row);
  float sum = 0;
  eachMember(p, rows, row, [&](int, const float* f, float score) { sum += softmax.share(score) * f[at % p.width]; });
  y[at] = sum;
}

// One thread per row.
KERNEL(pool_backward_members, kThreads, 1, Batch batch, const __grid_constant__ Pool p, PoolRows rows,
       const float* y, const float* dy, PoolMembers members) {
  const int row = threadInGrid();
  if (row >= batch.rows()) return;
  const RunningSoftmax softmax = overMembers(p, rows, row);
  dy += row * p.width;
  const float mean = innerProduct(dy, y + row * p.width, p.width);
  eachMember(p, rows, row, [&](int place, const float* f, float score) {
    const float share = members.shares[row * p.places() + place] = softmax.share(score);
    members.dScores[row * p.places() + place] = share * (innerProduct(dy, f, p.width) - mean);
  });
}

// One thread per element. dWeight is (rows, width), each row's term.
KERNEL(pool_backward_inputs, kThreads, 1, Batch batch, const __grid_constant__ Pool p, PoolRows rows,
       const float* dy, PoolMembers members, const __grid_constant__ PoolSinks sinks, float* dWeight) {
  const int at = threadInGrid(), row = at / p.width, column = at % p.width;
  if (row >= batch.rows()) return;
  float term = 0;
  for (int input = 0; input < p.count(); input++) {
    float direct = 0, dScore = 0;
    for (int place = input, reader = row; place < (input < p.own ? input + 1 : p.places()); place++) {
      if (input == p.own && (reader = rows.later[reader]) < 0) break;
      direct += members.shares[reader * p.places() + place] * dy[reader * p.width + column];
      dScore += members.dScores[reader * p.places() + place];
    }
    sinks.of[input].put(at, p.weight ? direct + dScore * p.weight[column] : direct);
    term += dScore * p.inputs[input][at];
  }
  dWeight[at] = term;
}
