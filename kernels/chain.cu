// Runs a chain of tasks (row.cuh) in one launch. A warp takes one row through them all, so no warp
// waits for another.
#include "jobs.cuh"
#include "layernorm.cuh"
#include "logits.cuh"
#include "lookup.cuh"
#include "narrow.cuh"
#include "rowwise.cuh"
#include "shares.cuh"

// In the order of tasks in gpu/fuse.go.
#define TASKS(X) \
  X(Features) X(OneHot) X(Gather) X(GatherBackward) X(Add) X(AddBackward) X(Mul) X(MulBackward) \
  X(Dot) X(DotBackward) X(Dropout) X(Softmax) X(SoftmaxBackward) X(ActivationBackward) \
  X(LayerNorm) X(LayerNormBackward) X(SumReads) X(SumShares) X(KeepLogits) X(CrossEntropy) \
  X(NarrowLayer) X(NarrowLayerBackward)

#define KIND(Name) k##Name,
enum TaskKind { TASKS(KIND) };

#define MEMBER(Name) Name as##Name;
union Task {
  TASKS(MEMBER)
};

KERNEL(row_chain, kThreads, 4, Batch batch, const __grid_constant__ Jobs<Task> tasks) {
  const int index = warpInGrid();
  if (index >= batch.rows()) return;
  const Row row{batch.step, index, batch.source[index]};
#pragma unroll 1
  for (int i = 0; i < tasks.count; i++) {
    const Task& task = tasks.entries[i].job;
#define RUN(Name) \
  case k##Name: task.as##Name.run(row); break;
    switch (tasks.entries[i].key) { TASKS(RUN) }
    __syncwarp();  // the next task may read what another lane wrote
  }
}
