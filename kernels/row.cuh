// A task is an operation that makes one row of its results from the same row of its inputs, with
// one warp. It is a struct of its arguments with a method run(Row), and chain.cu runs it.
//
// An earlier task of the same launch may have written a task's inputs, so it must not read them
// with __ldg or through a __restrict__ pointer.
#pragma once
#include "common.cuh"

struct Row {
  const Step* step;
  int index;   // in the batch
  int source;  // in the data set

  // Calls visit(at, column) for this lane's elements of a matrix of that width.
  template <typename Visit>
  DEVICE void each(int width, Visit visit) const {
#pragma unroll 1
    for (int column = laneInWarp(); column < width; column += kWarp) visit(index * width + column, column);
  }

  // The sum of term(at, column) along the row. The whole warp must call this.
  template <typename Term>
  DEVICE float sum(int width, Term term) const {
    float total = 0;
    each(width, [&](int at, int column) { total += term(at, column); });
    return laneSum(total);
  }
};
