#!/bin/sh
# Runs a throw-away PostgreSQL on loopback, for tests and benchmarks. It asks for a password and offers TLS.
#
#   postgres.sh start FOLDER      makes the server if need be, starts it and prints its URL
#   postgres.sh crash FOLDER      stops it with no time to finish anything
#   postgres.sh with COMMAND...   runs a command with the URL in PAWL_TEST_POSTGRES
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
bin=$root/.tools/postgres/bin

# PostgreSQL refuses to run as root. In a user namespace root has another name, and keeps its files.
server() {
    program=$bin/$1
    shift
    if [ "$(id -u)" = 0 ]; then unshare --map-user=1 --map-group=1 "$program" "$@"; else "$program" "$@"; fi
}

create() {
    mkdir -p "$1"
    echo sesame >"$1/password"
    server initdb --pgdata "$1/data" --username pawl --pwfile "$1/password" --auth scram-sha-256 --locale C --no-sync >/dev/null
    # Not a CA, since rustls takes no CA's certificate as a server's.
    "$bin/openssl" req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -config /dev/null \
        -addext subjectAltName=DNS:localhost -keyout "$1/data/server.key" -out "$1/data/server.crt" 2>/dev/null
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])' >"$1/port"
}

start() {
    [ -d "$1/data" ] || create "$1"
    options="-p $(cat "$1/port") -h 127.0.0.1 -k '' -c ssl=on -c shared_buffers=512MB"
    server pg_ctl start --silent --pgdata "$1/data" --log "$1/log" --options "$options" >&2
    echo "postgres://pawl:sesame@127.0.0.1:$(cat "$1/port")/postgres"
}

crash() {
    server pg_ctl stop --silent --pgdata "$1/data" --mode immediate
}

with() {
    folder=$(mktemp -d)
    trap 'crash "$folder"; rm -rf "$folder"' EXIT
    url=$(start "$folder")
    PAWL_TEST_POSTGRES=$url "$@"
}

"$@"
