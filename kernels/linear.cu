// Linear: y = activation([x...] W + b). Each block computes one tile of a product (tile.cuh).
#include "tile.cuh"

enum Activation { kIdentity, kReLU, kSigmoid, kTanh };

constexpr int kMaxInputs = 4;

// Matrices side by side. Those that are absent have width zero.
struct Joined {
  const float* data[kMaxInputs];
  int width[kMaxInputs];
};

// The grid is (row tiles, column tiles).
KERNEL(linear_forward, kTileThreads, 4, Batch batch, const __grid_constant__ Joined x, const float* weights,
       const float* bias, Activation activation, float* y, int width) {
  SHARED(SmallTile::Stage, stage);
  const int row = blockIdx.x * SmallTile::kRows, rows = batch.rows() - row;
  const int col = blockIdx.y * SmallTile::kCols, cols = width - col;
  if (rows <= 0) return;
  SmallTile tile;
  if (bias) tile.each(rows, cols, [=](int, int c, float& sum) { sum = __ldg(bias + col + c); });
#pragma unroll 1
  for (int part = 0; part < kMaxInputs && x.width[part] > 0; part++) {
    const int terms = x.width[part];
    tile.addProduct(stage, Operand<true>{x.data[part] + row * terms, terms, rows},
                    Operand<false>{weights + col, width, cols}, terms);
    weights += terms * width;
  }
  if (activation == kReLU) tile.each(rows, cols, [](int, int, float& sum) { sum = relu(sum); });
  if (activation == kSigmoid) tile.each(rows, cols, [](int, int, float& sum) { sum = sigmoid(sum); });
  if (activation == kTanh) tile.each(rows, cols, [](int, int, float& sum) { sum = quickTanh(sum); });
  tile.store(y + row * width + col, width, rows, cols);
}

// One thread per element: takes dy back through the activation, in place.
KERNEL(activation_backward, kThreads, 1, Batch batch, const float* y, float* dy, int width,
       Activation activation) {
  const int at = threadInGrid();
  if (at >= batch.rows() * width) return;
  const float v = y[at];
  dy[at] *= activation == kReLU ? float(v > 0) : activation == kSigmoid ? v * (1 - v) : 1 - v * v;
}

// dx = dy W' for one input, whose rows of W start at weights. The grid is (row tiles, column tiles).
KERNEL(linear_input_gradient, kTileThreads, 4, Batch batch, const float* dy, int width, const float* weights,
       Sink dx, int xWidth) {
  SHARED(SmallTile::Stage, stage);
  const int row = blockIdx.x * SmallTile::kRows, rows = batch.rows() - row;
  const int col = blockIdx.y * SmallTile::kCols, cols = xWidth - col;
  if (rows <= 0) return;
  float* corner = dx.data + row * xWidth + col;
  SmallTile tile;
  if (dx.add) tile.each(rows, cols, [=](int r, int c, float& sum) { sum = corner[r * xWidth + c]; });
  tile.addProduct(stage, Operand<true>{dy + row * width, width, rows},
                  Operand<true>{weights + col * width, width, cols}, width);
  tile.store(corner, xWidth, rows, cols);
}

// Partial sums of dW = [x...]' dy, with db, the sum of dy's rows, as one more row. x and dy have
// rowsPerAnswer rows for each row of the batch, which the splits share out.
//
// The grid is (column tiles, row tiles of each input in turn and then one for the bias, splits).
template <typename T>
DEVICE void weightGradient(const Batch& batch, int rowsPerAnswer, const Joined& x, const float* dy, int width,
                           float* partials, int stride) {
  SHARED(typename T::Stage, stage);
  const int total = batch.rows() * rowsPerAnswer;
  const int share = ceilDiv(ceilDiv(total, gridDim.z), T::kDepth) * T::kDepth;
  const int first = min(int(blockIdx.z) * share, total), terms = min(share, total - first);
  const int col = blockIdx.x * T::kCols, cols = width - col;
  dy += first * width + col;
  partials += blockIdx.z * stride + col;

  int part = 0, row = blockIdx.y * T::kRows;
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
  T tile;
  tile.addProduct(stage, Operand<false>{x.data[part] + first * xWidth + row, xWidth, rows},
                  Operand<false>{dy, width, cols}, terms);
  tile.store(partials + row * width, width, rows, cols);
}

KERNEL(weight_gradient_small, kTileThreads, 4, Batch batch, int rowsPerAnswer,
       const __grid_constant__ Joined x, const float* dy, int width, float* partials, int stride) {
  weightGradient<SmallTile>(batch, rowsPerAnswer, x, dy, width, partials, stride);
}

KERNEL(weight_gradient_large, kTileThreads, 2, Batch batch, int rowsPerAnswer,
       const __grid_constant__ Joined x, const float* dy, int width, float* partials, int stride) {
  weightGradient<LargeTile>(batch, rowsPerAnswer, x, dy, width, partials, stride);
}
