#!/usr/bin/env bash
# Runs a command as N shards with GNU parallel, and merges them: parallel.sh N FOLDER COMMAND ARGUMENTS...
# For other machines that share this folder: PARALLEL='--sshlogin node1,node2 --workdir .'
set -euo pipefail

count=$1 folder=$2
shift 2
# One at a time on each machine, since a shard uses all of its cores. The merge names any that failed.
seq "$count" | parallel --jobs 1 --quote meniscus "$@" --shard "{}/$count" --shard-folder "$folder" || true
exec meniscus merge "$folder"
