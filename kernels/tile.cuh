// A block's tile of a matrix product, for any shape. Operands pass through shared memory, Depth
// terms at a time, and the next terms are fetched into registers while these are multiplied.
#pragma once
#include "common.cuh"

constexpr int kTileThreads = 128;

// An operand, from the tile's corner on. Element (i, k) is term k of row or column i of the tile,
// and is zero from i = extent on. AlongTerms says which of the two is contiguous.
template <bool AlongTerms>
struct Operand {
  const float* data;
  int stride, extent;
};

// One thread's share of Depth terms of an operand, on their way to shared memory.
template <int Width, int Depth, bool AlongTerms>
struct Share {
  static constexpr int kCount = Width * Depth / kTileThreads;
  // From one of the thread's elements to the next.
  static constexpr int kIndexStep = AlongTerms ? kTileThreads / Depth : 0;
  static constexpr int kTermStep = AlongTerms ? 0 : kTileThreads / Width;
  static_assert(AlongTerms ? Depth == kWarp : kTileThreads % Width == 0);

  // When it transposes, a warp takes 8 terms of 4 rows: whole sectors in, distinct banks out.
  const int index = AlongTerms ? threadIdx.x / 8 % 4 : threadIdx.x % Width;
  const int term = AlongTerms ? threadIdx.x % 8 + threadIdx.x / kWarp * 8 : threadIdx.x / Width;
  float values[kCount];

  DEVICE void fetch(const Operand<AlongTerms>& from, int firstTerm, int terms) {
#pragma unroll
    for (int n = 0; n < kCount; n++) {
      const int i = index + n * kIndexStep, k = firstTerm + term + n * kTermStep;
      const bool inside = i < from.extent && k < terms;
      values[n] = inside ? __ldg(from.data + (AlongTerms ? i * from.stride + k : k * from.stride + i)) : 0;
    }
  }

  DEVICE void stage(float (&to)[Depth][Width + 4]) const {
#pragma unroll
    for (int n = 0; n < kCount; n++) to[term + n * kTermStep][index + n * kIndexStep] = values[n];
  }
};

// Each thread holds Each x Each sums, in squares of 4 x 4 spread evenly over the tile.
template <int Rows, int Cols, int Each, int Depth>
struct Tile {
  static constexpr int kRows = Rows, kCols = Cols, kDepth = Depth;
  static_assert(Rows * Cols == kTileThreads * Each * Each);

  struct alignas(16) Stage {
    float a[Depth][Rows + 4], b[Depth][Cols + 4];
  };

  float sums[Each][Each] = {};

  static DEVICE int row(int i) { return i / 4 * (4 * Rows / Each) + threadIdx.x / (Cols / Each) * 4 + i % 4; }
  static DEVICE int col(int j) { return j / 4 * (4 * Cols / Each) + threadIdx.x % (Cols / Each) * 4 + j % 4; }

  // The whole block must call this.
  template <bool AAlongTerms, bool BAlongTerms>
  DEVICE void addProduct(Stage& stage, Operand<AAlongTerms> a, Operand<BAlongTerms> b, int terms) {
    Share<Rows, Depth, AAlongTerms> aShare;
    Share<Cols, Depth, BAlongTerms> bShare;
    aShare.fetch(a, 0, terms);
    bShare.fetch(b, 0, terms);
    for (int done = 0; done < terms; done += Depth) {
      aShare.stage(stage.a);
      bShare.stage(stage.b);
      __syncthreads();
      if (done + Depth < terms) {
        aShare.fetch(a, done + Depth, terms);
        bShare.fetch(b, done + Depth, terms);
      }
#pragma unroll
      for (int k = 0; k < Depth; k++) addTerm(stage.a[k], stage.b[k]);
      __syncthreads();
    }
  }

  DEVICE void addTerm(const float* aTerms, const float* bTerms) {
    float a[Each], b[Each];
#pragma unroll
    for (int i = 0; i < Each; i += 4) load4(a + i, aTerms + row(i)), load4(b + i, bTerms + col(i));
#pragma unroll
    for (int i = 0; i < Each; i++) {
#pragma unroll
      for (int j = 0; j < Each; j++) sums[i][j] += a[i] * b[j];
    }
  }

  // Calls visit(row, col, sum) for the thread's sums within the first rows x cols of the tile.
  template <typename Visit>
  DEVICE void each(int rows, int cols, Visit visit) {
#pragma unroll
    for (int i = 0; i < Each; i++) {
#pragma unroll
      for (int j = 0; j < Each; j++) {
        if (row(i) < rows && col(j) < cols) visit(row(i), col(j), sums[i][j]);
      }
    }
  }

  // corner must be aligned to 16 bytes if stride is a multiple of 4, and cols then is one too.
  DEVICE void store(float* corner, int stride, int rows, int cols) {
    if (stride % 4 != 0)
      return each(rows, cols, [=](int r, int c, float sum) { corner[r * stride + c] = sum; });
#pragma unroll
    for (int i = 0; i < Each; i++) {
#pragma unroll
      for (int j = 0; j < Each; j += 4) {
        if (row(i) >= rows || col(j) >= cols) continue;
        const float* s = &sums[i][j];
        // A plain assignment would be split into four stores, and merged with the case above.
        __stwb(reinterpret_cast<float4*>(corner + row(i) * stride + col(j)), {s[0], s[1], s[2], s[3]});
      }
    }
  }
};

// Small tiles spread a batch's few thousand rows over the card. Large ones feed the multipliers
// better where there is work enough.
using SmallTile = Tile<32, 64, 4, 32>;
using LargeTile = Tile<64, 128, 8, 16>;
