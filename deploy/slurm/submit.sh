#!/usr/bin/env bash
# Submits a comparison or a sweep as a Slurm job array, and a last job that merges it:
#
#   SBATCH_GRES=gpu:1 deploy/slurm/submit.sh 8 sweep log.csv --trials 64 --out /shared/study
#
# cldkt-gpu must be on the PATH, and every node must see the data and --out. Ask for resources through
# sbatch's own variables, such as SBATCH_PARTITION, SBATCH_GRES and SBATCH_TIMELIMIT, and CPUS.
# To run failed shards again, repeat the command: with ONLY=2,5 for just those.
set -euo pipefail

if (($# < 2)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
	echo "usage: $0 SHARDS compare|sweep [DATA] [FLAGS]" >&2
	exit 2
fi
shards=$1
shift

# submit SCRIPT SBATCH-OPTION... runs the script with the study's arguments, and prints the job's id.
study=("$@")
submit() {
	local script=$1 id
	shift
	id=$(sbatch --parsable --cpus-per-task="${CPUS:-4}" "$@" /dev/stdin "${study[@]}" <<<$'#!/bin/sh\n'"$script") || return
	echo "${id%%;*}"
}

# shellcheck disable=SC2016 # the job expands these
array=$(submit 'exec cldkt-gpu "$@" --shard "$SLURM_ARRAY_TASK_ID/'"$shards"'"' \
	--job-name=cldkt-shard --array="${ONLY:-0-$((shards - 1))}" --output='cldkt-%A-shard-%a.log')
# With afterany the merge also runs when a shard has failed, and names it.
merge=$(submit 'exec cldkt-gpu "$@" --merge' \
	--job-name=cldkt-merge --dependency="afterany:$array" --output="cldkt-$array.txt" --error="cldkt-$array-merge.log")

echo "shards: job $array; merge: job $merge; the result will be in cldkt-$array.txt"
