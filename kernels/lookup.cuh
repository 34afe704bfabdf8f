// The tasks that read the data set: Features, OneHot and Gather.
#pragma once
#include "row.cuh"
#include "table.cuh"

// An ops.Feature, from its own column on.
struct Feature {
  const short* values;
  Places places;
  int stride;

  DEVICE int of(int source) const { return values[size_t(places.of(source)) * stride]; }
};

struct Features {
  const Feature* features;
  float unit;
  float* y;
  int width;

  DEVICE void run(const Row& row) const {
    row.each(width, [&](int at, int column) { y[at] = unit * features[column].of(row.source); });
  }
};

struct OneHot {
  const Feature* features;
  int bins, step;
  float* y;
  int width;

  DEVICE void run(const Row& row) const {
    row.each(width, [&](int at, int i) {
      y[at] = min(max(features[i / bins].of(row.source) / step, 0), bins - 1) == i % bins;
    });
  }
};

struct Column {
  const int *keys, *start, *members;
  Places places;
  const unsigned char* outcomes;  // null unless the look-up is by outcome
};

// The table rows that one answer reads.
struct TableRows {
  const int* ids = nullptr;
  int count = 0, scale = 1, offset = 0;

  DEVICE TableRows(const Column& column, int source) {
    const int place = column.places.of(source), key = column.keys[place];
    if (column.outcomes) scale = 2, offset = column.outcomes[source];
    if (key < 0) return;
    ids = column.start ? column.members + column.start[key] : column.keys + place;
    count = column.start ? column.start[key + 1] - column.start[key] : 1;
  }
  DEVICE int operator[](int i) const { return ids[i] * scale + offset; }
};

struct Gather {
  Column column;
  const float* table;
  float* y;
  int width;

  DEVICE void run(const Row& row) const {
    const TableRows rows(column, row.source);
    row.each(width, [&](int at, int unit) {
      float sum = 0;
#pragma unroll 1
      for (int i = 0; i < rows.count; i++) sum += table[rows[i] * width + unit];
      y[at] = rows.count > 1 ? sum / rows.count : sum;
    });
  }
};

// No sum can overflow while at most `terms` elements of dy add to it and each is under the limit.
struct GatherBackward {
  Column column;
  const float* dy;
  int width;
  TableGradient gradient;
  float terms;

  DEVICE void run(const Row& row) const {
    const TableRows rows(column, row.source);
    if (rows.count == 0) return;
    const unsigned serial = row.step->serial;
    row.each(width, [&](int at, int unit) {
      const float scaled = dy[at] * kFixedOne;
      const bool fits = fabsf(scaled) * terms < 9e18f;
      if (!fits) atomicExch(&gradient.tally->overflowed, serial);
      const unsigned long long term = fits ? __float2ll_rn(scaled / rows.count) : 0;
#pragma unroll 1
      for (int i = 0; i < rows.count; i++) atomicAdd(&gradient.sums[rows[i] * width + unit], term);
    });
    for (int i = laneInWarp(); i < rows.count; i += kWarp) {
      if (atomicExch(&gradient.lastTouched[rows[i]], serial) == serial) continue;
      gradient.touchedRows[atomicAdd(&gradient.tally->touched[serial % 2], 1)] = rows[i];
    }
  }
};
