"""The cache of compiled code, with components that are quick to compile."""

import pytest
from wasmtime import Config, Engine
from wasmtime.component import Component

from pawl import _cache


@pytest.fixture
def is_cached(monkeypatch):
    """Loads a component, and says whether that was done without compiling."""
    compiled = []
    compile_it = Component.__init__
    monkeypatch.setattr(Component, "__init__", lambda *arguments: compiled.append(compile_it(*arguments)))

    def is_cached(name="one", engine=None):
        compiled.clear()
        component = _cache.compiled(
            engine or Engine(), f'(component (core module $m) (export "{name}" (core module $m)))'.encode()
        )
        assert component.get_export_index(name)
        return not compiled

    return is_cached


def test_each_component_and_engine_is_compiled_once(is_cached):
    config = Config()
    config.epoch_interruption = True
    other = Engine(config)
    for expected in (False, True):
        assert [is_cached(), is_cached("two"), is_cached(engine=other)] == [expected] * 3


def test_a_damaged_file_is_compiled_again(is_cached, home):
    is_cached()
    [file] = (home / "cache").iterdir()
    code = bytearray(file.read_bytes())
    code[len(code) // 2] ^= 1
    file.write_bytes(code)
    assert [is_cached(), is_cached()] == [False, True]


@pytest.mark.parametrize("pattern", ["cache", "cache/*"])
def test_what_others_could_have_written_is_not_loaded(is_cached, home, pattern):
    is_cached()
    [path] = home.glob(pattern)
    path.chmod(0o777)
    assert not is_cached()


def test_the_cache_is_bounded_and_spares_other_hosts_files(is_cached, home):
    is_cached()
    (home / "cache/other.rs.cwasm").touch()
    for name in "abcdef":
        is_cached(name)
    assert len(list(home.glob("cache/*.py.cwasm"))) == 4
    assert len(list(home.glob("cache/*"))) == 5


def test_a_cache_that_cannot_be_written_only_costs_time(is_cached, home):
    home.write_text("a file in the way")
    assert [is_cached(), is_cached()] == [False, False]
