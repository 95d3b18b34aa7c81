"""Checked against the installed wheel by `../types.test.mjs`, and never run."""

from collections.abc import Mapping
from typing import Any, assert_type

from pawl import Pawl, Project, protocol


def typed(pawl: Pawl) -> None:
    assert_type(pawl.query(protocol.StatusRequest(op="status"))["jobs"]["waiting"], int)
    forget = protocol.MemoryForgetRequest(op="memory.forget", all=True, project=Project.at())
    assert_type(pawl.command(forget), protocol.Forgotten)
    assert_type(pawl.handle(protocol.StartEvent(type="start", harness="mine", session="1")), list[protocol.Effect])
    pawl.watch(pawl.plan(protocol.ModelRequest(harness="mine", session="1"))["watch"])
    assert_type(pawl.next_job(protocol.Worker(files=True)), protocol.Job | None)


def loose(pawl: Pawl, request: Mapping[str, Any], words: dict[str, str]) -> None:
    assert_type(pawl.query({"op": "status"}), dict[str, Any])
    assert_type(pawl.query(request), dict[str, Any])
    assert_type(pawl.command(words), dict[str, Any])
    assert_type(pawl.handle({"type": "start", "harness": "mine", "session": "1"}), list[dict[str, Any]])
    assert_type(pawl.plan({"harness": "mine", "session": "1"}), dict[str, Any])
    assert_type(pawl.next_job({}), dict[str, Any] | None)


def half_typed(pawl: Pawl, anything: Any, project: Any) -> None:
    pawl.query({"op": "status", "project": project})["jobs"].pop("waiting")
    pawl.query(anything)["jobs"].pop("waiting")
