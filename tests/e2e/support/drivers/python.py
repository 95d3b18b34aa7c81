"""The Python package behind the line protocol of `../hosts.mjs`."""

import json
import os
import sys

from pawl import Pawl, PawlError, Project, Step, Turn, replay

pawl = Pawl()


def learn(record, now):
    workspace = record["workspace"]
    turn = Turn(
        **{field: record.get(field) for field in ("id", "task", "end", "details")},
        project=Project.at(workspace) if os.path.isabs(workspace) else Project(name=workspace),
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
    "replay": lambda file, now: replay(file),
}

with pawl:
    for request in map(json.loads, sys.stdin.buffer):
        try:
            answer = {"ok": ACTIONS[request["action"]](request["input"], now=request.get("now"))}
        except PawlError as error:
            answer = {"err": {"kind": error.kind, "message": str(error)}}
        print(json.dumps(answer, default=vars), flush=True)
