// Attention. One thread takes one query under one head, and walks its keys a few times, computing
// each score afresh. Neighbouring threads are neighbouring rows, so they read the same key.
//
// The backward pass leaves each pair's weight and the gradient of its score in memory. A second
// kernel, with one thread per element, then sums them for the inputs in a fixed order.
#include "window.cuh"

struct Attention {
  const float *query, *key, *value;
  const float* decay;  // or null
  int width, heads, before;

  DEVICE int headWidth() const { return width / heads; }
  DEVICE float scale() const { return 1 / sqrtf(headWidth()); }
};

// Both are (window length, heads, rows): by the key's place in its window, then by the query.
struct AttentionPairs {
  float *weights, *dScores;
};

DEVICE int pairAt(const Batch& batch, const Attention& a, int j, int head, int row) {
  return (j * a.heads + head) * batch.rows() + row;
}

struct Query {
  const Attention a;
  const int row, head, column, first, keys;
  const float scale, slope;
  RunningSoftmax plain, faded;

  struct Pair {
    float share, gap, exponent, kept, score;
  };

  DEVICE Query(const Batch& batch, const Attention& a)
      : a(a),
        row(threadInGrid() % batch.rows()),
        head(threadInGrid() / batch.rows()),
        column(head * a.headWidth()),
        first(windowOf(batch, row).first),
        keys(row - first + !a.before),
        scale(a.scale()),
        slope(a.decay ? -expf(a.decay[head]) : 0) {
    for (int j = 0; a.decay && j < keys; j++) plain.add(score(j));
    eachPair([&](int, const Pair& pair) { faded.add(pair.score); });
  }

  DEVICE int own() const { return row * a.width + column; }
  DEVICE int at(int j) const { return (first + j) * a.width + column; }
  DEVICE float score(int j) const { return scale * innerProduct(a.query + own(), a.key + at(j), a.headWidth()); }

  template <typename Visit>
  DEVICE void eachPair(Visit visit) const {
    float later = 1;
    for (int j = 0; j < keys; j++) {
      Pair pair = {0, 0, 0, 1, score(j)};
      if (a.decay && j + 1 < keys) pair.gap = row - first - j;  // the nearest key's distance is zero
      if (a.decay) {
        pair.share = plain.share(pair.score);
        later -= pair.share;
        pair.exponent = slope * pair.gap * relu(later);
        pair.kept = __expf(pair.exponent);
        pair.score *= pair.kept;
      }
      visit(j, pair);
    }
  }
};

KERNEL(attention_forward, kThreads, 1, Batch batch, Attention a, float* y) {
  constexpr int kColumns = 8;  // summed in one walk
  if (threadInGrid() >= batch.rows() * a.heads) return;
  const Query q(batch, a);
  for (int from = 0; from < a.headWidth(); from += kColumns) {
    const int count = a.headWidth() - from;
    float sums[kColumns] = {};
    q.eachPair([&](int j, const Query::Pair& pair) {
      const float weight = q.faded.share(pair.score);
#pragma unroll
      for (int i = 0; i < kColumns; i++)
        if (i < count) sums[i] += weight * __ldg(a.value + q.at(j) + from + i);
    });
#pragma unroll
    for (int i = 0; i < kColumns; i++)
      if (i < count) y[q.own() + from + i] = sums[i];
  }
}

// dDecay is (rows, heads), each row's term.
KERNEL(attention_backward_pairs, kThreads, 1, Batch batch, Attention a, const float* y, const float* dy,
       AttentionPairs pairs, float* dDecay) {
  if (threadInGrid() >= batch.rows() * a.heads) return;
  const Query q(batch, a);
  const float mean = innerProduct(dy + q.own(), y + q.own(), a.headWidth());
  float dLater = 0, meanOverShares = 0, dLogSlope = 0;
  q.eachPair([&](int j, const Query::Pair& pair) {
    const int at = pairAt(batch, a, j, q.head, q.row);
    const float weight = q.faded.share(pair.score);
    const float dScore = weight * (innerProduct(dy + q.own(), a.value + q.at(j), a.headWidth()) - mean);
    pairs.weights[at] = weight;
    pairs.dScores[at] = dScore * pair.kept + pair.share * dLater;
    meanOverShares += pair.share * dLater;
    dLater += dScore * pair.score * q.slope * pair.gap;
    dLogSlope += dScore * pair.score * pair.exponent;
  });
  if (!a.decay) return;
  for (int j = 0; j < q.keys; j++)
    pairs.dScores[pairAt(batch, a, j, q.head, q.row)] -= q.plain.share(q.score(j)) * meanOverShares;
  dDecay[q.row * a.heads + q.head] = dLogSlope;
}

KERNEL(attention_backward_inputs, kThreads, 1, Batch batch, Attention a, const float* dy, AttentionPairs pairs,
       Sink dQuery, Sink dKey, Sink dValue) {
  const int at = threadInGrid(), row = at / a.width, column = at % a.width, head = column / a.headWidth();
  if (row >= batch.rows()) return;
  const Window window = windowOf(batch, row);
  const int place = row - window.first;
  float forQuery = 0, forKey = 0, forValue = 0;
  for (int j = 0; j < place + !a.before; j++)
    forQuery += pairs.dScores[pairAt(batch, a, j, head, row)] * a.key[(window.first + j) * a.width + column];
  for (int reader = row + a.before; reader < window.first + window.length; reader++) {
    const int pair = pairAt(batch, a, place, head, reader);
    forKey += pairs.dScores[pair] * a.query[reader * a.width + column];
    forValue += pairs.weights[pair] * dy[reader * a.width + column];
  }
  dQuery.put(at, forQuery * a.scale());
  dKey.put(at, forKey * a.scale());
  dValue.put(at, forValue);
}
