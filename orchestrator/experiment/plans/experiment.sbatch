#!/bin/sh
# Runs a plan as a Slurm job array, one shard a task:
#
#   sbatch --array=1-8 --gpus-per-task=1 experiment.sbatch PLAN.yaml DIR --device cuda
#
# DIR must be on a file system that all nodes share, and that has locks. Submit the same line
# again after a time limit or a failure; nothing that has finished is repeated.
#
#SBATCH --job-name=polyview
#SBATCH --array=1-4
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=24:00:00
#SBATCH --output=polyview-%A-%a.log
# Two minutes before the time limit, SIGTERM makes the job save its training state.
#SBATCH --signal=B:TERM@120

set -eu
plan=$1 out=$2
shift 2
exec polyview experiment "$plan" --out "$out" --threads "${SLURM_CPUS_PER_TASK:-1}" \
	--shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" "$@"
