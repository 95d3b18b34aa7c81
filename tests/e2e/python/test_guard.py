"""`Pawl.guard`. Tests that take `run` pass through both the sync and the async wrapper."""

import asyncio
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from samples import HEALTHY, LOOP, SHOP, TURN, UNIT, database, fails_with

from pawl import LoopError, Pawl, PawlError, _component
from pawl._store import SqliteStore


class Source:
    """Like a client's stream: not its own iterator, and with a connection to close."""

    def __init__(self, items):
        self.items, self.sent, self.is_closed = items, 0, False

    def send(self):
        for item in self.items:
            if isinstance(item, Exception):
                raise item
            self.sent += 1
            yield item


class SyncSource(Source):
    def __iter__(self):
        return self.send()

    def close(self):
        self.is_closed = True


class AsyncSource(Source):
    async def __aiter__(self):
        for item in self.send():
            yield item
            await asyncio.sleep(0)

    async def close(self):
        self.is_closed = True


async def collect(stream):
    return [item async for item in stream]


@pytest.fixture(params=[SyncSource, AsyncSource])
def run(request):
    """Guards the items and returns those that came through. However that ends, the source must be closed."""

    def run(pawl, items, **options):
        source = run.source = request.param(items)
        stream = pawl.guard(source, **options)
        try:
            return list(stream) if request.param is SyncSource else asyncio.run(collect(stream))
        finally:
            assert source.is_closed

    return run


def journal(pawl):
    return pawl.query({"op": "journal.list"})["items"]


def test_a_healthy_stream_passes_whole(pawl, run, faults):
    assert run(pawl, HEALTHY) == HEALTHY
    assert run(pawl, []) == []
    assert (journal(pawl), faults()) == ([], [])


def test_a_loop_is_cut_soon_after_its_verdict_and_journalled(pawl, run):
    with pytest.raises(LoopError) as caught:
        run(pawl, LOOP, model="lantern-1", project=SHOP)
    loop = caught.value
    assert (loop.verdict.channel, loop.verdict.period, str(loop)) == ("text", len(UNIT), loop.verdict.reason)
    assert 0 <= run.source.sent * len(UNIT) - loop.verdict.offset < 256 + len(UNIT)
    assert "Your last response was cut off" in loop.correction
    [entry] = journal(pawl)
    assert [entry[field] for field in ("harness", "model", "action")] == ["python", "lantern-1", "retried"]
    assert run(pawl, HEALTHY, attempt=1) == run(pawl, HEALTHY) == HEALTHY
    assert journal(pawl) == [entry]


def test_a_loop_in_the_last_deltas_is_found(pawl, run):
    with pawl.watch() as watch:
        offset = watch.feed("text", "".join(LOOP)).offset
    text = "".join(LOOP)[:offset]
    with pytest.raises(LoopError):
        run(pawl, [text[:-10], text[-10:]])


def test_there_is_no_correction_once_the_retries_are_used_up(pawl, run):
    with pytest.raises(LoopError) as caught:
        run(pawl, LOOP, attempt=2)
    assert caught.value.correction is None
    assert run(pawl, HEALTHY) == HEALTHY


def test_the_users_settings_and_pardons_hold(pawl, run):
    pawl.command({"op": "allow"})
    assert run(pawl, LOOP) == LOOP
    pawl.command({"op": "settings.set", "values": {"guard.mode": "watch"}})
    assert run(pawl, LOOP) == LOOP
    assert sorted(entry["action"] for entry in journal(pawl)) == ["allowed", "watched"]
    with pytest.raises(LoopError):
        run(pawl, LOOP, settings={"guard.mode": "cut"})
    pawl.command({"op": "settings.set", "values": {"guard.enabled": False}})
    assert run(pawl, LOOP) == LOOP


def test_pawl_off_touches_nothing(pawl, run, home, monkeypatch):
    monkeypatch.setenv("PAWL_OFF", "1")
    assert run(pawl, LOOP) == LOOP
    assert not home.exists()


def test_the_sources_own_error_comes_through(pawl, run):
    with pytest.raises(ConnectionResetError):
        run(pawl, ["Hello", ConnectionResetError()])


def test_a_reader_that_leaves_closes_the_source(pawl):
    source = SyncSource(HEALTHY)
    for _ in pawl.guard(source):
        break
    assert (source.sent, source.is_closed) == (1, True)


def test_cancelling_closes_the_source(pawl):
    async def cancel():
        task = asyncio.create_task(collect(pawl.guard(source)))
        while not source.sent:
            await asyncio.sleep(0)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    source = AsyncSource(HEALTHY)
    asyncio.run(cancel())
    assert source.is_closed and source.sent < len(HEALTHY)


def test_an_async_stream_needs_no_asyncio(pawl):
    async def loop():
        for delta in LOOP:
            yield delta

    with pytest.raises(LoopError):
        collect(pawl.guard(loop())).send(None)


def test_a_stream_that_can_be_read_in_both_ways_stays_so(pawl):
    class Both(SyncSource, AsyncSource):
        pass

    assert list(pawl.guard(Both(HEALTHY))) == asyncio.run(collect(pawl.guard(Both(HEALTHY)))) == HEALTHY
    with pytest.raises(LoopError):
        list(pawl.guard(source := Both(LOOP)))
    assert source.is_closed


def test_a_wrong_variable_does_not_stop_the_guard(pawl, run, monkeypatch):
    monkeypatch.setenv("SE_MAX_CANDIDATES", "many")
    with pytest.raises(LoopError):
        run(pawl, LOOP)


def test_a_stream_does_not_wait_for_a_call_in_progress(pawl, faults, monkeypatch):
    def guard_meanwhile(store, changes):
        monkeypatch.setattr(SqliteStore, "write", write)
        with ThreadPoolExecutor() as pool:
            assert pool.submit(list, pawl.guard(HEALTHY)).result() == HEALTHY
        write(store, changes)

    write = SqliteStore.write
    monkeypatch.setattr(SqliteStore, "write", guard_meanwhile)
    assert pawl.evaluate_turn(TURN).experience
    assert faults() == []


def test_surrogates_pass_as_they_came_and_hide_no_loop(pawl, run, faults):
    odd = [*HEALTHY, "\udc00", "\0", *HEALTHY[::-1], "\ud83d"]
    assert run(pawl, odd) == odd
    with pytest.raises(LoopError) as caught:
        run(pawl, [f"\ud83d{UNIT}"] * 200)
    assert "\ufffdWait" in caught.value.verdict.evidence
    assert faults() == []


def chat(**delta):
    return {"choices": [{"index": 0, "delta": delta}]}


@pytest.mark.parametrize(
    ("item", "channel"),
    [
        (chat(content=UNIT), "text"),
        (chat(reasoning_content=UNIT, content=None), "reasoning"),
        (chat(reasoning=UNIT), "reasoning"),
        (chat(tool_calls=[{"index": 0, "function": {"arguments": UNIT}}]), "tool"),
        ({"type": "response.reasoning_text.delta", "delta": UNIT}, "reasoning"),
        ({"type": "response.function_call_arguments.delta", "delta": UNIT}, "tool"),
    ],
)
def test_chunks_and_events_are_read_by_channel(pawl, faults, item, channel):
    with pytest.raises(LoopError) as caught:
        list(pawl.guard([{"choices": []}, {"type": "response.created"}, *[item] * 2000]))
    assert (caught.value.verdict.channel, faults()) == (channel, [])


def test_other_items_pass_with_one_warning_until_there_is_a_reader(pawl, run, caplog):
    items = [UNIT.encode()] * 200
    assert run(pawl, items) == items
    assert caplog.messages == ["pawl: a stream's bytes was not watched; give `guard` a `read` function"]
    with pytest.raises(LoopError):
        run(pawl, [None, *items], read=lambda item: {"reasoning": item.decode()})


def test_wrong_arguments_are_refused(pawl, run, faults):
    with fails_with("invalid", "`stream` must be an iterable or an async iterable, not int"):
        pawl.guard(7)
    with fails_with("invalid", r"guard\.preset"):
        run(pawl, HEALTHY, settings={"guard.preset": "hasty"})
    with fails_with("invalid", "-1"):
        run(pawl, HEALTHY, attempt=-1)
    assert faults() == []


def test_a_newer_store_warns_once_is_not_written_to_and_loops_are_still_cut(pawl, run, home, caplog, faults):
    pawl.evaluate_turn(TURN)
    pawl.close()
    with database(home) as store:
        store.execute("UPDATE kv SET value = x'63' WHERE key = 'format'")
    before = (home / "store.sqlite").read_bytes()

    for _ in range(3):
        with pytest.raises(LoopError) as caught:
            run(pawl, LOOP)
        assert caught.value.correction
    assert run(pawl, HEALTHY) == HEALTHY
    with fails_with("newer-format", "upgrade pawl"):
        pawl.evaluate_turn(TURN)
    pawl.close()
    [fault] = faults()
    assert "format 99" in fault
    assert caplog.messages == [f"pawl: {fault}"]
    assert (home / "store.sqlite").read_bytes() == before


def test_loops_are_cut_with_a_corrupt_store_which_is_left_alone(pawl, run, home, faults):
    home.mkdir()
    (home / "store.sqlite").write_text("not a database " * 100)
    with pytest.raises(LoopError):
        run(pawl, LOOP)
    assert faults() == [f"{home / 'store.sqlite'}: file is not a database"]
    assert (home / "store.sqlite").read_text() == "not a database " * 100


def test_loops_are_cut_with_a_postgres_address_whose_password_is_never_shown(run, faults, caplog, monkeypatch):
    monkeypatch.setenv("PAWL_STORE", "postgres://ann:hunter2@127.0.0.1:1/pawl")
    with pytest.raises(LoopError):
        run(Pawl(), LOOP)
    [fault] = faults()
    assert "PostgreSQL at 127.0.0.1:1" in fault and "hunter2" not in fault + caplog.text


def test_under_a_locked_store_the_users_mode_still_holds(pawl, run, home, faults):
    pawl.command({"op": "settings.set", "values": {"guard.text.mode": "watch"}})
    with database(home) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert run(pawl, LOOP) == LOOP
        with pytest.raises(LoopError):
            run(pawl, LOOP, read=lambda delta: {"reasoning": delta})
    assert faults() == [f"{home / 'store.sqlite'} is locked by another process"]


@pytest.mark.parametrize("mode", ["watch", "cut"])
def test_with_a_corrupt_store_the_users_mode_still_holds(pawl, run, home, mode):
    for value in "watch", mode:
        pawl.command({"op": "settings.set", "values": {"guard.mode": value}})
    pawl.close()
    (home / "store.sqlite").write_text("not a database " * 100)
    with pytest.raises(LoopError) if mode == "cut" else nullcontext():
        assert run(Pawl(), LOOP) == LOOP


def test_a_mode_that_an_earlier_release_stored_is_noted_at_the_first_request(pawl, run, home):
    pawl.command({"op": "settings.set", "values": {"guard.mode": "watch"}})
    (home / "guard-held-back").unlink()
    run(pawl, HEALTHY)
    assert (home / "guard-held-back").exists()


def test_another_store_has_its_own_mode_and_leaves_the_homes_mark_alone(pawl, run, home, tmp_path):
    pawl.command({"op": "settings.set", "values": {"guard.mode": "watch"}})
    with Pawl(tmp_path / "own.sqlite") as own:
        with pytest.raises(LoopError):
            run(own, LOOP)
        assert (home / "guard-held-back").exists()
        own.command({"op": "settings.set", "values": {"guard.mode": "watch"}})
    (tmp_path / "own.sqlite").write_text("not a database " * 100)
    assert run(own, LOOP) == LOOP


def test_the_fourth_denial_ends_the_turn_and_the_next_prompt_starts_afresh(pawl):
    def handle(kind, **fields):
        return pawl.handle({"harness": "test", "session": "one", "project": SHOP, "type": kind, **fields})

    call = {"tool": "bash", "input": "cat missing.ini"}
    handle("prompt", turn="first", text="Read the settings")
    ends = []
    for _ in range(9):
        denials = [effect.get("endsTurn", False) for effect in handle("tool-call", **call) if effect["type"] == "deny"]
        ends += denials
        if not denials:
            handle("tool-result", **call, ok=False, output="No such file")
    assert ends == [False, False, False, True]
    handle("prompt", turn="second", text="Try once more")
    assert handle("tool-call", **call) == []


def test_loops_are_cut_where_the_home_cannot_be_made(run, home, caplog):
    home.write_text("a file in the way")
    with pytest.raises(LoopError):
        run(Pawl(), LOOP)
    assert len(caplog.messages) == 1


def test_a_trap_lets_that_stream_through_and_no_other(pawl, run, faults, monkeypatch):
    def expire_once(store, ticks):
        monkeypatch.setattr(_component.Store, "set_epoch_deadline", set_deadline)
        set_deadline(store, 0)

    def trapping():
        monkeypatch.setattr(_component.Store, "set_epoch_deadline", expire_once)
        yield from LOOP

    set_deadline = _component.Store.set_epoch_deadline
    other = pawl.guard(LOOP)
    next(other)
    assert run(pawl, trapping()) == LOOP
    assert faults() == ["the component ran past its deadline: wasm trap: interrupt"]
    with pytest.raises(LoopError):
        list(other)


def test_threads_share_one_pawl(pawl):
    def is_cut(items):
        try:
            return list(pawl.guard(items)) != items
        except LoopError:
            return True

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(is_cut, [LOOP, HEALTHY] * 40)) == [True, False] * 40


def test_the_error_log_is_bounded(pawl, home):
    def refuse(number):
        raise ValueError(f"{number} {'x' * 5000}")

    assert len(list(pawl.guard(range(300), read=refuse))) == 300
    assert sorted(path.name for path in home.glob("errors*")) == ["errors.jsonl", "errors.jsonl.1"]
    assert all(path.stat().st_size < 66 << 10 for path in home.glob("errors*"))
    assert json.loads((home / "errors.jsonl").read_text().splitlines()[-1])["host"] == "python"


def test_errors_can_be_sent_to_another_process(pawl):
    with pytest.raises(LoopError) as caught:
        list(pawl.guard(LOOP))
    assert pickle.loads(pickle.dumps(caught.value)).verdict == caught.value.verdict
    copy = pickle.loads(pickle.dumps(PawlError("busy", "locked")))
    assert (copy.kind, str(copy)) == ("busy", "locked")
