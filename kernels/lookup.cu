// Features and Gather, with one thread per element of the result.
#include "table.cuh"

KERNEL(features_forward, kThreads, 1, Batch batch, const short* features, int stride, int from, float unit,
       float* y, int width) {
  const int at = threadInGrid(), row = at / width;
  if (row < batch.rows()) y[at] = unit * features[size_t(batch.source[row]) * stride + from + at % width];
}

struct Column {
  const int *keys, *start, *members;
  const unsigned char* outcomes;  // null unless the look-up is by outcome
};

// The table rows that one answer reads.
struct TableRows {
  const int* ids = nullptr;
  int count = 0, scale = 1, offset = 0;

  DEVICE TableRows(const Column& column, int source) {
    const int key = column.keys[source];
    if (column.outcomes) scale = 2, offset = column.outcomes[source];
    if (key < 0) return;
    ids = column.start ? column.members + column.start[key] : column.keys + source;
    count = column.start ? column.start[key + 1] - column.start[key] : 1;
  }
  DEVICE int operator[](int i) const { return ids[i] * scale + offset; }
};

KERNEL(gather_forward, kThreads, 1, Batch batch, Column column, const float* table, float* y, int width) {
  const int at = threadInGrid(), row = at / width;
  if (row >= batch.rows()) return;
  const TableRows rows(column, batch.source[row]);
  float sum = 0;
  for (int i = 0; i < rows.count; i++) sum += table[rows[i] * width + at % width];
  y[at] = rows.count > 1 ? sum / rows.count : sum;
}

// No sum can overflow while at most `terms` elements of dy add to it and each is under the limit.
KERNEL(gather_backward, kThreads, 1, Batch batch, Column column, const float* dy, int width,
       TableGradient gradient, float terms) {
  const int at = threadInGrid(), row = at / width;
  if (row >= batch.rows()) return;
  const TableRows rows(column, batch.source[row]);
  if (rows.count == 0) return;
  const unsigned serial = batch.step->serial;
  const float scaled = dy[at] * kFixedOne;
  const bool fits = fabsf(scaled) * terms < 9e18f;
  if (!fits) atomicExch(&gradient.tally->overflowed, serial);
  const unsigned long long term = fits ? __float2ll_rn(scaled / rows.count) : 0;
  for (int i = 0; i < rows.count; i++) {
    const int tableRow = rows[i];
    atomicAdd(&gradient.sums[tableRow * width + at % width], term);
    if (at % width == 0 && atomicExch(&gradient.lastTouched[tableRow], serial) != serial) {
      gradient.touchedRows[atomicAdd(&gradient.tally->touched[serial % 2], 1)] = tableRow;
    }
  }
}
