// ops.Curve. The forward kernel has one thread per row, and leaves the result's derivative by each
// column of the shape. The backward kernel has one thread per element of the shape.
#include "common.cuh"

enum CurveShape { kCurveLow, kCurveRise, kCurveStability, kCurveIfRight, kCurveDecay = kCurveIfRight + 3, kCurveShape };
enum CurveGiven { kCurveRight, kCurveLogTime, kCurveGiven };
constexpr float kCurveFloor = 1e-12f;

// A logistic curve's two sides, each exact where it is small, and the softplus whose slope is the first.
struct Logistic {
  float p, rest, softplus;

  DEVICE explicit Logistic(float x) {
    const float small = expf(-fabsf(x)), large = 1 / (1 + small);
    p = x < 0 ? small * large : large;
    rest = x < 0 ? large : small * large;
    softplus = relu(x) + log1pf(small);
  }
};

KERNEL(curve_forward, kThreads, 1, Batch batch, const float* shapes, const float* givens, int changes, float* y,
       float* allSlopes) {
  const int row = threadInGrid();
  if (row >= batch.rows()) return;
  const float* o = shapes + row * (kCurveShape + changes);
  const float* given = givens + row * (kCurveGiven + changes);
  float* slopes = allSlopes + row * (kCurveShape + changes);

  float x[kCurveIfRight], gainSlopes[kCurveIfRight];
#pragma unroll
  for (int i = 0; i < kCurveIfRight; i++) {
    const Logistic gain(o[kCurveIfRight + i]);
    x[i] = o[i] + given[kCurveRight] * gain.softplus;
    gainSlopes[i] = given[kCurveRight] * gain.p;
  }
  const Logistic rise(x[kCurveRise]), decay(o[kCurveDecay]), age(given[kCurveLogTime] - 2 * x[kCurveStability]);
  const Logistic low(x[kCurveLow]), high(x[kCurveLow] + rise.softplus);
  const float kept = expf(-decay.softplus * age.softplus), lost = -expm1f(-decay.softplus * age.softplus);
  const float m = lost * low.p + kept * high.p + kCurveFloor, notM = lost * low.rest + kept * high.rest + kCurveFloor;

  // high.p - low.p, in a form that does not cancel.
  const float span = -high.p * low.rest * expm1f(-rise.softplus);
  const float byM = 1 / m + 1 / notM, byHigh = byM * kept * high.p * high.rest, byExponent = -byM * span * kept;
  const float byX[kCurveIfRight] = {byHigh + byM * lost * low.p * low.rest, byHigh * rise.p,
                                    -2 * byExponent * decay.softplus * age.p};
#pragma unroll
  for (int i = 0; i < kCurveIfRight; i++) slopes[i] = byX[i], slopes[kCurveIfRight + i] = byX[i] * gainSlopes[i];
  slopes[kCurveDecay] = byExponent * age.softplus * decay.p;

  float logit = logf(m / notM);
  for (int i = 0; i < changes; i++) {
    const Logistic weight(o[kCurveShape + i]);
    logit += weight.softplus * given[kCurveGiven + i];
    slopes[kCurveShape + i] = weight.p * given[kCurveGiven + i];
  }
  y[row] = logit;
}

KERNEL(curve_backward, kThreads, 1, Batch batch, const float* slopes, const float* dy, Sink dShape, int width) {
  const int at = threadInGrid();
  if (at < batch.rows() * width) dShape.put(at, slopes[at] * dy[at / width]);
}
