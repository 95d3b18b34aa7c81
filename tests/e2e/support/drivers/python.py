"""The Python package behind the line protocol of `../hosts.mjs`."""

import json
import sys
from contextlib import ExitStack, contextmanager, suppress

from pawl import Pawl, PawlError, Project, Step, Turn, _calls, replay

pawl = Pawl()


class OpenedStore:
    """A store for `pawl`, of whose calls one fails after `countdown` more."""

    def __init__(self, address, wait):
        self.inner, self.wait, self.countdown, self.begun = _calls._store_at(address), wait, -1, ExitStack()

    def count(self):
        self.countdown -= 1
        if self.countdown == -1:
            raise PawlError("store", "the disk is full")

    def __getattr__(self, name):
        if name in ("get_many", "scan", "write"):
            self.count()
        return getattr(self.inner, name)

    @contextmanager
    def transaction(self, writes, wait):
        self.count()
        with self.inner.transaction(writes, self.wait):
            yield
            self.count()


def open_store(request, now):
    global store
    pawl.close()
    store = pawl._calls._store = OpenedStore(request["address"], request["waitMs"] / 1000)


def fail_after(calls, now):
    left, store.countdown = store.countdown, calls
    return left


def roll_back(_, now):
    with suppress(InterruptedError), store.begun:
        raise InterruptedError


STORE_ACTIONS = {
    "open": open_store,
    "fail-after": fail_after,
    "begin": lambda access, now: store.begun.enter_context(store.transaction(access == "write", None)),
    "commit": lambda _, now: store.begun.close(),
    "rollback": roll_back,
    "get": lambda keys, now: [None if value is None else value.hex() for value in store.get_many(keys)],
    "list": lambda span, now: [[key, value.hex()] for key, value in store.scan(*span)],
    "write": lambda changes, now: store.write(
        [(key, None if it is None else bytes.fromhex(it)) for key, it in changes]
    ),
}


def learn(record, now):
    turn = Turn(
        **{field: record.get(field) for field in ("id", "task", "end", "details")},
        project=Project.of(record["workspace"]),
        steps=[Step(**step) for step in record["steps"]],
        answer=record["final"],
    )
    evaluation = pawl.evaluate_turn(turn, now=now)
    return {**vars(evaluation), "stored": evaluation.experience is not None}


def scan(stream, now):
    with pawl.watch(stream.get("settings")) as watch:
        verdicts = (watch.feed(stream["channel"], delta) for delta in stream["deltas"])
        return next(filter(None, verdicts), None) or watch.flush()


ACTIONS = {
    **STORE_ACTIONS,
    "learn": learn,
    "scan": scan,
    "recall": lambda query, now: pawl.select_experiences(**{**query, "project": Project(**query["project"])}, now=now),
    "handle": pawl.handle,
    "plan": pawl.plan,
    "next-job": pawl.next_job,
    "complete-job": pawl.complete_job,
    "query": pawl.query,
    "command": pawl.command,
    "project": lambda folder, now: Project.at(folder),
    "workspace": lambda workspace, now: Project.of(workspace),
    "replay": lambda file, now: replay(file),
}

with pawl:
    for request in map(json.loads, sys.stdin.buffer):
        try:
            answer = {"ok": ACTIONS[request["action"]](request.get("input"), now=request.get("now"))}
        except PawlError as error:
            answer = {"err": {"kind": error.kind, "message": str(error)}}
        print(json.dumps(answer, default=vars), flush=True)
