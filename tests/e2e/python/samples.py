import hashlib
import sqlite3
from contextlib import closing, contextmanager

import pytest

from pawl import PawlError, Project, Step, Turn

UNIT = "Wait, I should check the lantern configuration once more before I go on. "
LOOP = [UNIT] * 200
HEALTHY = [hashlib.sha256(bytes([number])).hexdigest()[: 3 + number % 7] + " " for number in range(256)]

SHOP = Project(name="shop")
TURN = Turn(
    id="one",
    project=SHOP,
    task="Fix the failing checkout test",
    steps=[
        Step(tool="bash", input="npm test", ok=False, output="Error: TZ is not set"),
        Step(tool="bash", input="TZ=UTC npm test", ok=True, output="12 passed"),
    ],
    answer="Fixed.",
    end="completed",
)


@contextmanager
def fails_with(kind, message):
    with pytest.raises(PawlError, match=message) as caught:
        yield caught
    assert caught.value.kind == kind


def database(home):
    return closing(sqlite3.connect(home / "store.sqlite", isolation_level=None))
