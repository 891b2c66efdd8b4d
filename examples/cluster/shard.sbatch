#!/usr/bin/env bash
# One task of a Slurm job array: sbatch --array=1-N shard.sbatch N FOLDER COMMAND ARGUMENTS...
# N is given apart from the array, so that --array=2,5 runs those two again.
#SBATCH --job-name=meniscus
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=2:00:00
set -euo pipefail

count=$1 folder=$2
shift 2
exec meniscus "$@" --shard "$SLURM_ARRAY_TASK_ID/$count" --shard-folder "$folder"
