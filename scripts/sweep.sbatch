#!/usr/bin/env bash
# A sweep on Slurm. With SHARDS=N each task of a job array runs one of N shards; alone, the script runs
# what is missing and merges:
#
#   shards=$(SHARDS=16 sbatch --parsable --array=1-16 sweep.sbatch SWEEP --out DIR)
#   sbatch --dependency=afterany:"$shards" sweep.sbatch SWEEP --out DIR
#
# SHARDS may be omitted if the array is 1-N or 0-(N-1). A retry, such as --array=3, needs it.
# DIR must be on a file system that the nodes share. Set MBSOUP if mbsoup is not on the PATH.
#SBATCH --job-name=mbsoup
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail

shard=()
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    if [[ -z ${SHARDS:-} ]]; then
        SHARDS=$((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1))
        if ((SLURM_ARRAY_TASK_MIN > 1 || ${SLURM_ARRAY_TASK_COUNT:-$SHARDS} != SHARDS)); then
            echo "sweep.sbatch: the array omits some shards, so their count is unknown; set SHARDS=N" >&2
            exit 2
        fi
    fi
    shard=(--shard "$SLURM_ARRAY_TASK_ID/$SHARDS")
fi
exec "${MBSOUP:-mbsoup}" sweep --threads "${SLURM_CPUS_PER_TASK:-1}" "$@" ${shard[@]+"${shard[@]}"}
