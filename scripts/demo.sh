#!/bin/sh
# Runs the command that it is given on fixtures/, in a home that is then deleted.
set -eu
pawl=$1
PAWL_HOME=$(mktemp -d)
export PAWL_HOME
unset PAWL_STORE PAWL_OFF
trap 'rm -rf "$PAWL_HOME"' EXIT

# step TITLE STATUS ARGUMENTS...: runs pawl, which must exit with STATUS and print something.
step() {
    printf '\n== %s\n$ pawl' "$1"
    expected=$2
    shift 2
    for word; do case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac done
    echo
    status=0
    output=$("$pawl" "$@") || status=$?
    echo "$output"
    [ "$status" = "$expected" ] && [ -n "$output" ]
}

step "A loop is cut" 1 scan fixtures/demo/looping-reasoning.txt
step "Turns are learned" 0 learn fixtures/turns/shop.jsonl
step "A later task gets its lesson" 0 recall --project shop "The checkout total is wrong when two discounts are applied"
step "An error gets what got past it before" 0 recall --project shop --error "Error: Cannot find module './generated/prices'"
