#!/bin/sh
# Prints how many compile jobs of $1 GiB each fit this machine's memory and cores.
kib=$(awk '/^MemAvailable:/ {print $2}' /proc/meminfo)
for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    limit=$(cat "$file" 2>/dev/null)
    case $limit in
    '' | max) ;;
    *) [ $((limit / 1024)) -ge "$kib" ] || kib=$((limit / 1024)) ;;
    esac
done
jobs=$((kib / 1048576 / $1))
[ "$jobs" -le "$(nproc)" ] || jobs=$(nproc)
echo $((jobs > 1 ? jobs : 1))
