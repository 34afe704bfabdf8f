// The gradient of an embedding table. Many rows of a batch add to one row of the table, in no fixed
// order, so the sums are 64-bit fixed point: integer addition gives the same bits in any order.
#pragma once
#include "common.cuh"

constexpr float kFixedOne = 1ull << 36;

struct TableTally {
  int touched[2];       // rows listed, by the parity of the step's serial; each step clears the other
  unsigned overflowed;  // the serial of the last step with a term that was too large, or NaN
};

struct TableGradient {
  unsigned long long* sums;  // (table rows, width), zero between steps
  unsigned* lastTouched;     // (table rows) a serial
  int* touchedRows;
  TableTally* tally;
};
