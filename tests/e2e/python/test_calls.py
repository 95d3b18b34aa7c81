"""The bare watch, and the calls that use the store."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from samples import LOOP, SHOP, TURN, database, fails_with

from pawl import Pawl, PawlError, Step, _component, replay
from pawl._store import SqliteStore


def test_a_surrogate_pair_that_is_split_between_deltas_counts_as_one_character(pawl):
    def verdict_of(deltas):
        with pawl.watch() as watch:
            return next(filter(None, (watch.feed("text", delta) for delta in deltas)), None) or watch.flush()

    text = "🎉 Hooray, the build is green " * 400
    whole = verdict_of([text])
    assert "🎉" in whole.evidence
    assert verdict_of(text.replace("🎉", "\ud83c\udf89")) == whole
    assert verdict_of([text * 100]) == whole, "a delta past the size limit is split"


def test_more_watches_can_be_open_than_one_instance_could_hold(pawl):
    watches = [pawl.watch() for _ in range(1000)]
    assert not any(watch.feed("text", "".join(LOOP[:4])) for watch in watches)
    assert watches[0].feed("text", "".join(LOOP))


def test_a_turn_is_recalled_for_its_task_and_its_error(pawl):
    evaluation = pawl.evaluate_turn(TURN)
    assert (evaluation.calls, evaluation.failed) == (2, 1)
    [item] = pawl.select_experiences("the checkout test fails", project=SHOP).items
    assert (item.id, item.sources) == (evaluation.experience, ["one"])
    assert "TZ=UTC" in pawl.select_experiences("Error: TZ is not set", project=SHOP, cue="error").text
    assert pawl.select_experiences("the checkout test fails").text == ""


def test_threads_write_through_one_pawl():
    with Pawl(lock_wait=60) as pawl, ThreadPoolExecutor(8) as pool:
        turns = [replace(TURN, id=str(number), task=f"{TURN.task} number{number}") for number in range(40)]
        assert len({evaluation.experience for evaluation in pool.map(pawl.evaluate_turn, turns)}) == 40
        assert pawl.query({"op": "store.check", "project": SHOP})["problems"] == []


def rows(home):
    with database(home) as store:
        return store.execute("SELECT count(*) FROM kv").fetchone()[0]


def test_a_call_past_its_deadline_keeps_nothing_and_the_next_gets_a_new_instance(home, monkeypatch):
    def write_late(store, changes):
        write(store, changes)
        for _ in range(100):
            _component.load().engine.increment_epoch()

    write = SqliteStore.write
    with Pawl(deadline=20) as pawl:
        with monkeypatch.context() as patch, fails_with("trap", "ran past its deadline"):
            patch.setattr(SqliteStore, "write", write_late)
            pawl.evaluate_turn(TURN)
        assert rows(home) == 0
        assert pawl.evaluate_turn(TURN).experience


def test_a_call_whose_store_fails_keeps_nothing_and_can_be_run_again(pawl, home, monkeypatch):
    def fail(store, changes):
        write(store, changes)
        raise PawlError("store", "the disk is full")

    write = SqliteStore.write
    with monkeypatch.context() as patch, fails_with("store", "the disk is full"):
        patch.setattr(SqliteStore, "write", fail)
        pawl.evaluate_turn(TURN)
    assert rows(home) == 0
    assert pawl.evaluate_turn(TURN).experience


def test_ctrl_c_is_raised_in_the_caller_and_never_inside_the_component(pawl, monkeypatch):
    def interrupt(store, changes):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        was_raised.wait(60)
        write(store, changes)

    write, was_raised = SqliteStore.write, threading.Event()
    monkeypatch.setattr(SqliteStore, "write", interrupt)
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        pawl.evaluate_turn(TURN)
    was_raised.set()
    pawl.close()
    assert pawl.select_experiences(TURN.task, project=SHOP).items, "the call went on to its end"


def test_a_locked_store_refuses_a_write_and_still_answers_a_read(home):
    with Pawl(lock_wait=0.01) as pawl:
        pawl.evaluate_turn(TURN)
        with database(home) as holder:
            holder.execute("BEGIN IMMEDIATE")
            with fails_with("busy", "locked by another process"):
                pawl.evaluate_turn(replace(TURN, id="two"))
            assert len(pawl.select_experiences(TURN.task, project=SHOP).items) == 1
        assert pawl.evaluate_turn(replace(TURN, id="two")).experience


def test_keys_sort_by_their_utf8_and_an_empty_value_is_not_a_missing_one():
    keys = ["a/", "a/b", "a/\uffff", "a/😀"]
    with closing(SqliteStore(":memory:")) as store:
        store.write([(key, b"") for key in reversed(["a", "a0", "gone", *keys])])
        store.write([("gone", None)])
        scans = [store.scan("a/", after, limit) for after, limit in [(None, 9), ("a/b", 1), ("", 1), ("b", 9)]]
        assert [[key for key, _ in scan] for scan in scans] == [keys, [keys[2]], [keys[0]], []]
        assert store.get_many(["a", "gone"]) == [b"", None]


def test_a_store_in_memory_makes_no_file(home):
    with Pawl(":memory:") as pawl:
        pawl.evaluate_turn(TURN)
        assert pawl.select_experiences(TURN.task, project=SHOP).items
    assert not home.exists()


def test_a_relative_store_stays_where_it_was_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Pawl("记忆/a b?.sqlite") as pawl:
        monkeypatch.chdir(tmp_path.parent)
        pawl.evaluate_turn(TURN)
    assert (tmp_path / "记忆/a b?.sqlite").stat().st_size


def test_what_is_forgotten_leaves_the_stores_files(pawl, home):
    def is_on_disk():
        return any(TURN.task.encode() in path.read_bytes() for path in home.glob("store.sqlite*"))

    pawl.evaluate_turn(TURN)
    assert is_on_disk()
    while pawl.command({"op": "memory.forget", "all": True}).get("more"):
        pass
    assert not is_on_disk()


def test_the_variables_that_name_settings_reach_the_component(tmp_path, monkeypatch):
    monkeypatch.setenv("SE_MAX_CANDIDATES", "7")
    monkeypatch.setenv("SE_LLM_CMD", "llm")
    assert Pawl(":memory:", record=tmp_path / "calls.jsonl").next_job({"files": True}) is None
    recorded = json.loads((tmp_path / "calls.jsonl").read_text())
    assert json.loads(recorded["input"])["settings"] == {"SE_MAX_CANDIDATES": "7"}


def test_odd_text_is_taken_and_its_recording_replays(tmp_path):
    odd = "half a pair \ud83d, a NUL \0, a line separator \u2028"
    with Pawl(record=tmp_path / "calls.jsonl") as pawl:
        pawl.evaluate_turn(replace(TURN, id=odd, task=f"{TURN.task} {odd}"))
        assert (
            pawl.select_experiences(TURN.task + odd, project=SHOP).items[0].sources[0].startswith("half a pair \ufffd")
        )
        event = {"harness": "test", "session": odd, "project": SHOP, "type": "tool-result", "tool": "bash"}
        assert pawl.handle({**event, "input": odd, "output": "line\n" * (20 << 20)}) == []
    assert vars(replay(tmp_path / "calls.jsonl")) == {"calls": 3, "difference": None}


def closed(watch):
    watch.close()
    return watch


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda pawl: pawl.watch({"guard.preset": "hasty"}), r"guard\.preset"),
        (lambda pawl: pawl.watch().feed("thinking", "x"), "not 'thinking'"),
        (lambda pawl: pawl.watch().feed("text", None), "must be a string, not NoneType"),
        (lambda pawl: closed(pawl.watch()).feed("text", "x"), "closed"),
        (lambda pawl: pawl.evaluate_turn({"id": "one"}), "must be a Turn, not dict"),
        (lambda pawl: pawl.evaluate_turn(replace(TURN, answer=None)), r"`turn\.answer` must be a string, not None"),
        (lambda pawl: pawl.evaluate_turn(replace(TURN, project="shop")), r"`turn\.project` must be a record"),
        (lambda pawl: pawl.evaluate_turn(replace(TURN, steps="ls")), r"`turn\.steps` must be a list, not str"),
        (
            lambda pawl: pawl.evaluate_turn(replace(TURN, steps=[Step(tool="bash", input="ls", output=b"")])),
            r"`turn\.steps\[\]\.output` must be a string, not bytes",
        ),
        (lambda pawl: pawl.evaluate_turn(replace(TURN, details={"at": {1}})), "set is not JSON serializable"),
        (lambda pawl: pawl.evaluate_turn(TURN, now=-1), "`now` must be an unsigned integer of 64 bits, not -1"),
        (lambda pawl: pawl.select_experiences("x", cue="hunch"), "one of task, error, not 'hunch'"),
        (lambda pawl: pawl.select_experiences("x", limit=1 << 32), r"`query\.limit`"),
        (lambda pawl: pawl.query({"op": "nonsense"}), "nonsense"),
        (lambda pawl: pawl.query("status"), "`request` must be a mapping, not str"),
        (lambda pawl: Pawl(deadline=float("nan")), "`deadline` must be"),
        (lambda pawl: Pawl(record="missing/calls.jsonl"), "the recording cannot be written.*missing"),
        (lambda pawl: replay("missing.jsonl"), r"missing\.jsonl.*No such file"),
    ],
)
def test_bad_input_is_refused_with_its_cause(pawl, call, message):
    with fails_with("invalid", message):
        call(pawl)
    assert pawl.evaluate_turn(TURN).experience


@pytest.mark.parametrize("scheme", ["postgres", "postgresql"])
def test_a_postgres_server_that_is_stopped_is_named(scheme):
    with fails_with("store", "PostgreSQL at 127.0.0.1:1: .*Connection refused"):
        Pawl(f"{scheme}://127.0.0.1:1/pawl").evaluate_turn(TURN)


def test_an_event_is_rehearsed_under_the_lock_and_handled_later(pawl, home):
    caller = {"harness": "test", "session": "one", "project": {"name": "shop"}}
    pawl.handle({**caller, "type": "start"})
    prompt = {**caller, "type": "prompt", "turn": "first", "text": "Fix the checkout test.\n" * 50_000}
    with database(home) as holder:
        holder.execute("BEGIN IMMEDIATE")
        keep = pawl.query({"op": "session.rehearse", "event": prompt, "id": "1"})["keep"]
    assert len(keep["text"]) < len(prompt["text"])
    pawl.handle(keep)
    assert pawl.query({"op": "session.status", "harness": "test", "session": "one"})["turn"] == "first"


def test_a_stale_edit_fails_as_changed(pawl):
    pawl.command({"op": "settings.set", "values": {"language": "en"}})
    with fails_with("changed", None):
        pawl.command({"op": "settings.set", "values": {"language": "zh"}, "was": {"language": "zh"}})
