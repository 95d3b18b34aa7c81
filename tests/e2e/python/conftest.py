"""`../python.test.mjs` runs these tests on the installed wheel, with a temporary home and a cleared environment."""

import json
import os

import pytest

from pawl import Pawl, _faults


@pytest.fixture(scope="session", autouse=True)
def loaded():
    """Loads the component from the cache that all tests share, before any moves the home."""
    assert "PAWL_HOME" in os.environ, "run tests/e2e/python.test.mjs, which keeps these tests out of your own home"
    Pawl().watch().close()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PAWL_HOME", str(tmp_path / "pawl"))
    monkeypatch.setattr(_faults, "_last_reported", {})
    return tmp_path / "pawl"


@pytest.fixture
def pawl(home):
    with Pawl() as pawl:
        yield pawl


@pytest.fixture
def faults(home):
    """Gives the messages in `errors.jsonl`."""
    log = home / "errors.jsonl"
    return lambda: [json.loads(line)["message"] for line in log.read_text().splitlines()] if log.exists() else []
