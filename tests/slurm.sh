#!/bin/sh
# Runs a one-node Slurm on loopback, without accounting, until standard input closes.
# Call it as root, as `unshare --net slurm.sh EMPTY_DIRECTORY`. It prints a line when it is ready.
set -eu
state_directory=$1
host=$(hostname -s)
chmod 755 "$state_directory"
mkdir "$state_directory/state" "$state_directory/spool"
ip link set lo up
# With 127.0.0.1 alone, getaddrinfo resolves nothing.
ip addr add 127.0.0.2/8 dev lo

export SLURM_CONF="$state_directory/slurm.conf"
cat > "$SLURM_CONF" <<END
ClusterName=cokin
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state_directory/munge.sock
StateSaveLocation=$state_directory/state
SlurmdSpoolDir=$state_directory/spool
SlurmctldPidFile=$state_directory/slurmctld.pid
SlurmdPidFile=$state_directory/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=n1 Default=YES State=UP
END

exec 3>&1 > "$state_directory/log" 2>&1
trap 'scancel --me; kill $daemon_pids' EXIT
mungekey --create --keyfile "$state_directory/munge.key"
munged --foreground --force --socket "$state_directory/munge.sock" --key-file "$state_directory/munge.key" \
    --pid-file "$state_directory/munged.pid" --seed-file "$state_directory/munged.seed" 3>&- &
daemon_pids=$!
sleep 1
slurmctld -D 3>&- &
daemon_pids="$daemon_pids $!"
slurmd -D -N n1 3>&- &
daemon_pids="$daemon_pids $!"
timeout 120 sh -c 'until sinfo --noheader --format %T | grep -qx idle; do sleep 0.2; done'
echo ready >&3
cat
