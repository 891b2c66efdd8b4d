#!/usr/bin/env bash
# Submits a command as N shards, and their merge after them: slurm.sh N FOLDER COMMAND ARGUMENTS...
# What the command prints goes to FOLDER/output, and the messages to FOLDER/*.log. Prints the merge's job number.
# Choose the partition and the account with Slurm's own variables, such as SBATCH_PARTITION.
set -euo pipefail

count=$1 folder=$2
mkdir -p "$folder"
array=$(sbatch --parsable --array="1-$count" --output="$folder/shard-%a.log" "$(dirname "$0")/shard.sbatch" "$@")

# It runs after failed shards too, since it is the merge that says which to run again.
sbatch --parsable --job-name=meniscus-merge --mem=8G --dependency="afterany:${array%%;*}" \
  --output="$folder/output" --error="$folder/merge.log" --wrap="exec meniscus merge ${folder@Q}"
