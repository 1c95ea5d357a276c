#!/usr/bin/env bash
# Usage: guard.sh LOCK_FILE SIGNAL COMMAND...
# Runs a server until standard input closes, as it does however Tarn ends, and then sends it SIGNAL, and a minute later KILL.
lock=$1 signal=$2
shift 2

# The server inherits the lock, so a held lock means that the process named in the file has not ended yet.
exec 9>>"$lock"
if ! flock --nonblock 9; then
  kill -s "$signal" "$(<"$lock")"
  flock 9
fi

# Own process groups keep Ctrl-C from stopping the server before the services that use it.
set -m
exec 8<&0
"$@" </dev/null 8<&- &
server=$!
echo "$server" >"$lock"
{
  read -r -u 8
  kill -s "$signal" "$server"
  # MySQL never stops if its folder is deleted meanwhile, and fills the disk with its log.
  sleep 60
  kill -s KILL "$server"
} 9>&- &
watcher=$!
set +m

trap '' INT TERM HUP
wait "$server"
status=$?
kill -- "-$watcher" 2>/dev/null
wait
exit "$status"
