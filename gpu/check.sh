#!/usr/bin/env bash
# Checks and times cldkt-gpu on this machine's first card, from the bundle that `make gpu-check` makes.
# It needs only the driver, goes on past a failure and ends with one table.
#
#   OUT       folder for the logs (default: logs, beside this script)
#   BUDGET    seconds for everything (default: 290)
#   PYTHON    a Python with PyTorch, for the comparison (default: python3)
#   REHEARSE  a command prefix that supplies the emulated driver; everything then runs at a toy size
set -u
OUT=$(realpath -m "${OUT:-$(dirname "$0")/logs}") BUDGET=${BUDGET:-290} PYTHON=${PYTHON:-python3}
cd "$(dirname "$0")" && mkdir -p "$OUT" || exit
read -ra prefix <<<"${REHEARSE:-}"
program=("${prefix[@]}" ./cldkt-gpu)
data=data.csv
cases=() toy_step=() toy_run=() peer=(--device cuda:0) sizes=("cldkt 64 20" "cldkt 32 8" "cldkt 128 20" "cldkt 256 8")
if [ -n "${REHEARSE:-}" ]; then
  awk -F, 'NR == 1 || (seen[$1]++ ? seen[$1] <= 3 : ++learners) && learners <= 25' "$data" >"$OUT/toy.csv"
  data=$OUT/toy.csv cases=(model/quick model/cldkt-plus) sizes=("cldkt 64 20" "cldkt 128 4") peer=(--device cpu --forms eager)
  toy_step=(-batch 2 -window 8 -repeats 1) toy_run=(--epochs 1 --window 3)
fi

rows=() failed=0
row() { rows+=("$(printf '%-26s %-8s %4s  %s' "$@")"); }

# check NAME SECONDS PATTERN COMMAND... shows the lines of output that match or, on failure, the last one.
check() {
  local name=$1 limit=$(($2 < BUDGET - SECONDS ? $2 : BUDGET - SECONDS)) pattern=$3 started=$SECONDS
  local log=$OUT/${1// /-}.log
  shift 3
  echo "$name" >&2
  timeout -k 2 $((limit > 0 ? limit : 1)) "$@" >"$log" 2>&1
  local status=$? verdict=ok
  ((status == 124 || status == 137)) && echo "stopped after $limit s" >>"$log"
  local shown
  shown=$(grep -E "$pattern" "$log" | paste -sd ' ')
  ((status == 0)) || verdict=FAILED failed=1 shown=$(tail -1 "$log")
  row "$name" $verdict $((SECONDS - started)) "$(tr -s ' ' <<<"$shown" | cut -c1-160)"
}

train() {
  local name=$1
  shift
  check "$name" 60 '^[a-z-]+ on cuda|^(mean )?test AUC' "${program[@]}" train "$data" --out "$OUT/${name// /-}" --overwrite "${toy_run[@]}" "$@"
}

check verify 90 '^cuda:0' "${program[@]}" verify --device cuda:0 "${cases[@]}"
for size in "${sizes[@]}"; do
  read -r model dim slots <<<"$size"
  check "step $model ${dim}x$slots" 60 '^step' "${prefix[@]}" ./profile -model "$model" -dim "$dim" -slots "$slots" -lanes 2 "${toy_step[@]}"
done
# These two time 16 runs side by side: on the 32 work queues that we ask the driver for, and on its own default.
check "default step" 30 '^step' "${prefix[@]}" ./profile -window 50 "${toy_step[@]}"
check "step with 8 queues" 30 '^step' env CUDA_DEVICE_MAX_CONNECTIONS=8 "${prefix[@]}" ./profile -window 50 "${toy_step[@]}"
# These are the default model, with its members and its forgetting curve side by side.
train "one fold" --device cuda:0
train "same seed" --device cuda:0
check "same bits" 5 . cmp "$OUT"/{one-fold,same-seed}/model.safetensors
check "its model on the CPU" 30 '^AUC' ./cldkt-gpu eval "$OUT/one-fold" "$data" --fold 1 --device cpu
train "five folds" --device cuda:0 --cv

sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer)
for tool in memcheck racecheck initcheck synccheck; do
  if [ -n "$sanitizer" ]; then
    check $tool 20 SUMMARY env CLDKT_GPU_SEPARATE_BUFFERS=1 "$sanitizer" --tool $tool --error-exitcode 1 \
      "${program[@]}" verify --device cuda:0 model/ scan-lstm/64x20 scan-lstm/128x5 scan-lstm/131x2 resblock/deep-stack
  else
    row $tool skipped - "no compute-sanitizer"
  fi
done

# Last, as it takes whatever time is left, shared among six measurements and our own runs.
if "$PYTHON" -c 'import torch' 2>/dev/null; then
  check pytorch "$BUDGET" '^ *64x20  ' "$PYTHON" bench/run.py ./cldkt-gpu "$data" "${peer[@]}" --timeout $(((BUDGET - SECONDS) / 7))
else
  row pytorch skipped - "$PYTHON has no PyTorch"
fi

{
  cat "$OUT/step-cldkt-64x20.log"
  echo
  cat "$OUT/default-step.log"
  echo
  [ -f "$OUT/pytorch.log" ] && sed -n '/^Training answers/,$p' "$OUT/pytorch.log"
  echo
  if [ -n "${REHEARSE:-}" ]; then
    echo "A rehearsal on the emulator: no figure here is a GPU's."
  else
    nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null
  fi
  printf '%-26s %-8s %4s\n' check result s
  printf '%s\n' "${rows[@]}"
} | tee "$OUT/summary.txt"
exit $failed
