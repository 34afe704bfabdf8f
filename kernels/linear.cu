// Linear: y = activation([x...] W + b). Each block computes one tile of a product (tile.cuh), and a
// launch is a group of products (jobs.cuh).
#include "jobs.cuh"
#include "layer.cuh"
#include "tile.cuh"

constexpr int kMaxReaders = 6;

// The corner of a block's small tile in a matrix with a row for each of the batch's, and how much
// of the matrix lies past that corner. Tiles are numbered along rows.
struct Corner {
  int row, rows, col, cols;

  DEVICE Corner(const Batch& batch, int block, int width) {
    const int across = ceilDiv(width, SmallTile::kCols);
    row = block / across * SmallTile::kRows, rows = batch.rows() - row;
    col = block % across * SmallTile::kCols, cols = width - col;
  }
};

KERNEL(linear_forward, kTileThreads, 4, Batch batch, const __grid_constant__ Jobs<Layer> layers) {
  SHARED(SmallTile::Stage, stage);
  layers.share([&](const Layer& layer, int block, int) {
    const int width = layer.width;
    const Corner at(batch, block, width);
    if (at.rows <= 0) return;
    SmallTile tile;
    auto apply = [&](auto change) {
      tile.each(at.rows, at.cols, [=](int, int c, float& sum) { sum = change(c, sum); });
    };
    if (layer.bias) apply([&](int c, float) { return __ldg(layer.bias + at.col + c); });
    const float* weights = layer.weights + at.col;
#pragma unroll 1
    for (int part = 0; part < kMaxInputs && layer.x.width[part] > 0; part++) {
      const int terms = layer.x.width[part];
      tile.addProduct(stage, Operand<true>{layer.x.data[part] + at.row * terms, terms, at.rows},
                      Operand<false>{weights, width, at.cols}, terms);
      weights += terms * width;
    }
    apply([&](int, float sum) { return activate(layer.activation, sum); });
    tile.store(layer.y + at.row * width + at.col, width, at.rows, at.cols);
  });
}

// dx = the sum of dy W' over the layers that read x. Those that are absent have width zero.
struct InputGradient {
  const float* dy[kMaxReaders];
  const float* weights[kMaxReaders];  // from x's first row of W
  int width[kMaxReaders];
  Sink dx;
  int xWidth;
};

KERNEL(linear_input_gradient, kTileThreads, 4, Batch batch,
       const __grid_constant__ Jobs<InputGradient> inputs) {
  SHARED(SmallTile::Stage, stage);
  inputs.share([&](const InputGradient& input, int block, int) {
    const int xWidth = input.xWidth;
    const Corner at(batch, block, xWidth);
    if (at.rows <= 0) return;
    float* corner = input.dx.data + at.row * xWidth + at.col;
    SmallTile tile;
    if (input.dx.add)
      tile.each(at.rows, at.cols, [=](int r, int c, float& sum) { sum = corner[r * xWidth + c]; });
#pragma unroll 1
    for (int reader = 0; reader < kMaxReaders && input.width[reader] > 0; reader++) {
      const int width = input.width[reader];
      tile.addProduct(stage, Operand<true>{input.dy[reader] + at.row * width, width, at.rows},
                      Operand<true>{input.weights[reader] + at.col * width, width, at.cols}, width);
    }
    tile.store(corner, xWidth, at.rows, at.cols);
  });
}

// Partial sums of dW = [x...]' dy, with db, the sum of dy's rows, as one more row. x and dy have
// rowsPerAnswer rows for each row of the batch, which the splits share out.
//
// Blocks go by split, then by row tile (of each input in turn, then one for the bias), then by
// column tile.
struct WeightGradient {
  int rowsPerAnswer;
  Joined x;
  const float* dy;
  int width;
  float* partials;
  int stride, splits;
};

// The first rows of x' dy, for a narrow layer. A lane is a column of x, and the warps share out the terms.
DEVICE void narrowProduct(const float* x, int xWidth, int rows, const float* dy, int width, int terms,
                          float* result) {
  constexpr int kWarps = kTileThreads / kWarp;
  using Sums = float[kWarps][kNarrow][kWarp];
  SHARED(Sums, sums);
  const int lane = laneInWarp(), warp = threadIdx.x / kWarp;
  float own[kNarrow] = {};
#pragma unroll 8
  for (int k = warp; k < terms; k += kWarps) {
    const float value = __ldg(x + k * xWidth + min(lane, rows - 1));
#pragma unroll
    for (int j = 0; j < kNarrow; j++) own[j] += value * __ldg(dy + k * width + min(j, width - 1));
  }
#pragma unroll
  for (int j = 0; j < kNarrow; j++) sums[warp][j][lane] = own[j];
  __syncthreads();
  static_assert(kWarps == kNarrow, "each warp adds up one column");
  if (warp >= width || lane >= rows) return;
  float total = 0;
#pragma unroll
  for (int i = 0; i < kWarps; i++) total += sums[i][warp][lane];
  result[lane * width + warp] = total;
}

template <typename T>
DEVICE void weightGradient(const Batch& batch, const WeightGradient& job, int block, int blocks) {
  SHARED(typename T::Stage, stage);
  const Joined& x = job.x;
  const int width = job.width, across = ceilDiv(width, T::kCols);
  const int tiles = blocks / job.splits, split = block / tiles, ownTile = block % tiles;
  const int total = batch.rows() * job.rowsPerAnswer;
  const int share = ceilDiv(ceilDiv(total, job.splits), T::kDepth) * T::kDepth;
  const int first = min(split * share, total), terms = min(share, total - first);
  const int col = ownTile % across * T::kCols, cols = width - col;
  const float* dy = job.dy + first * width + col;
  float* partials = job.partials + split * job.stride + col;

  int part = 0, row = ownTile / across * T::kRows;
  for (; part < kMaxInputs && row >= x.width[part]; part++) {
    row -= ceilDiv(x.width[part], T::kRows) * T::kRows;
    partials += x.width[part] * width;
  }
  if (part == kMaxInputs) {
    if (int(threadIdx.x) >= min(cols, T::kCols)) return;
    float sum = 0;
#pragma unroll 16
    for (int k = 0; k < terms; k++) sum += __ldg(dy + k * width + threadIdx.x);
    partials[threadIdx.x] = sum;
    return;
  }
  const int xWidth = x.width[part], rows = xWidth - row;
  const float* corner = x.data[part] + first * xWidth + row;
  if constexpr (T::kRows == kWarp) {
    if (width <= kNarrow) return narrowProduct(corner, xWidth, rows, dy, width, terms, partials + row * width);
  }
  T tile;
  tile.addProduct(stage, Operand<false>{corner, xWidth, rows}, Operand<false>{dy, width, cols}, terms);
  tile.store(partials + row * width, width, rows, cols);
}

KERNEL(weight_gradient_small, kTileThreads, 4, Batch batch,
       const __grid_constant__ Jobs<WeightGradient> jobs) {
  jobs.share([&](auto& job, int block, int blocks) { weightGradient<SmallTile>(batch, job, block, blocks); });
}

KERNEL(weight_gradient_large, kTileThreads, 2, Batch batch,
       const __grid_constant__ Jobs<WeightGradient> jobs) {
  jobs.share([&](auto& job, int block, int blocks) { weightGradient<LargeTile>(batch, job, block, blocks); });
}
