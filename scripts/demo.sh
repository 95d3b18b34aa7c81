#!/bin/sh
# Runs the command that it is given on fixtures/, in a home that is then deleted.
set -eu
pawl=$1
PAWL_HOME=$(mktemp -d)
export PAWL_HOME
unset PAWL_STORE PAWL_OFF
trap 'rm -rf "$PAWL_HOME"' EXIT

# step TITLE STATUS TEXT ARGUMENTS...: runs pawl, which must exit with STATUS and print TEXT.
step() {
    printf '\n== %s\n$ pawl' "$1"
    expected_status=$2 expected_text=$3
    shift 3
    for word; do case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac done
    echo
    status=0
    output=$("$pawl" "$@") || status=$?
    # A hook answers in JSON. Its line breaks are shown as the agent would read them.
    printf '%s\n' "$output" | awk '{ gsub(/\\n/, "\n"); print }'
    [ "$status" = "$expected_status" ] && case $output in *"$expected_text"*) ;; *) false ;; esac
}

step "A loop is cut" 1 loop scan fixtures/demo/looping-reasoning.txt
step "Turns are learned" 0 Learned learn fixtures/turns/shop.jsonl
step "A later task gets its lesson" 0 discount recall --project shop "The checkout total is wrong when two discounts are applied"
step "An error gets what got past it before" 0 codegen recall --project shop --error "Error: Cannot find module './generated/prices'"
step "Two sessions make the same mistake" 0 Learned learn fixtures/demo/two-sessions.jsonl
step "It is now a known pitfall" 0 --all-packages report --project shop
export PAWL_PROJECT=shop
echo '{"hook_event_name": "SessionStart", "source": "startup", "session_id": "wednesday", "cwd": "."}' |
    step "The next session is warned as it starts" 0 --recursive hook claude-code
