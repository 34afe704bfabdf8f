#!/usr/bin/env bash
# Runs submit.sh on a one-node Slurm of its own, on the loopback address. It leaves one shard out, checks
# that the merge names it, runs it, and demands the winner of an unsharded sweep.
# It needs root, cldkt-gpu on the PATH, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail

submit=$(realpath "$(dirname "$0")/submit.sh")
work=$(mktemp -d)
daemons=()
finish() {
	local status=$?
	((status == 0)) || tail -n 15 "$work"/*.log >&2
	kill "${daemons[@]}" 2>/dev/null || true
	wait
	rm -rf "$work"
}
trap finish EXIT
chmod 755 "$work"
cd "$work"

# await COMMAND... gives the command two minutes to succeed.
await() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || { echo "timed out: $*" >&2 && exit 1; }
		sleep 0.5
	done
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

export SLURM_CONF=$work/slurm.conf CPUS=1
mkdir state spool
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${PORT:-16817}
SlurmdPort=$((${PORT:-16817} + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
CONF

mungekey --create --keyfile=munge.key
munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" &>munged.log &
daemons+=($!)
await test -S munge.socket
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D -N localhost &>slurmd.log &
daemons+=($!)
await node_is_idle

sweep=(sweep --model cldkt --dim "8,16" --rate "0.0001,0.003,0.01" --epochs 6 --device cpu --table csv)

ONLY=0,2 "$submit" 3 "${sweep[@]}" --out "shared folder"
await queue_is_empty
grep "shard 1/3 has not started" cldkt-*-merge.log
rm cldkt-*.txt

ONLY=1 "$submit" 3 "${sweep[@]}" --out "shared folder"
await queue_is_empty
cldkt-gpu "${sweep[@]}" --out alone >alone.csv 2>alone.log
cat cldkt-*.txt
# Every column but the seconds.
diff <(cut -d, -f1-5,7- alone.csv) <(cut -d, -f1-5,7- cldkt-*.txt)
echo "$(sinfo --version): the sharded sweep equals the unsharded one"
