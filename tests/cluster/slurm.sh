#!/usr/bin/env bash
# Runs examples/cluster on a one-node Slurm of its own, and compares each result with the unsharded one.
# It needs root and the packages slurm-wlm, munge and parallel, so ./dev test leaves it out.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
PATH=${MENISCUS_BUILD:-$root/build}:$PATH:/usr/sbin
skip() { echo "skipped: tests/cluster/slurm.sh needs $1" && exit 0; }
for program in slurmctld slurmd sbatch munged parallel ip; do
  command -v "$program" >/dev/null || skip "$program"
done
((EUID == 0)) || skip root

# In a network of its own, which has only loopback, the daemons meet no other Slurm and nobody can reach them.
if [[ ${1-} != --inside ]]; then
  unshare --net --uts true || skip "namespaces"
  exec unshare --net --uts "$0" --inside
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, the C library tells Slurm that there is no IPv4
hostname localhost

scratch=$(mktemp -d)
daemons=()
clean_up() {
  ((${#daemons[@]} == 0)) || kill "${daemons[@]}" || true
  wait
  rm -rf "$scratch"
}
trap clean_up EXIT
chmod 755 "$scratch"
cd "$scratch"
mkdir state spool
export SLURM_CONF=$scratch/slurm.conf XDG_DATA_HOME=$scratch PARALLEL_HOME=$scratch

# The node claims the cores and the memory that the example asks for, whatever it has.
cat >slurm.conf <<CONFIGURATION
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16384
PartitionName=all Nodes=localhost Default=YES
CONFIGURATION

# await COMMAND...: until it succeeds, for two minutes at most.
await() {
  local deadline=$((SECONDS + 120))
  while ((SECONDS < deadline)); do
    "$@" && return
    sleep 0.2
  done
  echo "gave up on: $*" && tail -n 20 ./*.log && exit 1
}
is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }
is_drained() { [[ -z $(squeue --noheader) ]]; }

mungekey --create --keyfile=munge.key
munged --foreground --key-file=munge.key --socket="$scratch/munge.socket" --pid-file=munged.pid \
  --seed-file=munged.seed 2>munged.log &
daemons+=($!)
await test -S munge.socket
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D 2>slurmd.log &
daemons+=($!)
await is_idle

meniscus run <(echo 'mn.droplets.write("frames", { count = 150 })')
export MENISCUS_CACHE=$scratch/cache
meniscus teach frames --from-folders --encoder shape --project project >/dev/null
meniscus export frames model.safetensors --project project >/dev/null

# enter NAME: a folder with the inputs and an empty cache.
enter() {
  mkdir "$scratch/$1" && cd "$scratch/$1"
  ln -s ../frames ../model.safetensors .
  MENISCUS_CACHE=$PWD/cache
}
same_as() { diff -r --exclude=cache --exclude='my shards' --exclude=frames "../$1" . && echo "ok: ${PWD##*/}"; }

# compare COMMAND ARGUMENTS...
compare() {
  enter "$1" && meniscus "$@" >output
  enter "$1-slurm" && "$root/examples/cluster/slurm.sh" 3 "my shards" "$@" >/dev/null
  await is_drained
  cp "my shards/output" output
  same_as "$1" || { cat "my shards"/*.log && exit 1; }
}
embed=(embed frames --encoder shape --out "my features.npy")
compare "${embed[@]}"
compare predict model.safetensors frames
compare simulate frames --encoder shape --budget 10 --replications 4
compare study pinch-off --quick --data frames --with encoder=shape --methods al

enter lost
mkdir "my shards"
submit() {
  sbatch --quiet --output="my shards/%a.log" "$1" "$root/examples/cluster/shard.sbatch" 3 "my shards" "${embed[@]}"
}
submit --array=1,3
await is_drained
if meniscus merge "my shards" 2>"my shards/merge.log"; then
  echo "a merge passed over a lost shard" && exit 1
fi
submit "$(grep -o -- '--array=2$' "my shards/merge.log")"
await is_drained
meniscus merge "my shards" >output
same_as embed

enter parallel
"$root/examples/cluster/parallel.sh" 3 "my shards" "${embed[@]}" >output 2>/dev/null
same_as embed
