from ._records import Verdict


class PawlError(Exception):
    """Why a call failed. Nothing that it wrote is kept."""

    kind: str
    """`invalid`, `not-found`, `busy`, `store`, `damaged`, `newer-format`, `changed`, or `trap` if the component failed."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind

    def __str__(self) -> str:
        return str(self.args[1])


class LoopError(Exception):
    """A guarded stream began to loop, and was closed. It is no `PawlError`, as pawl did not fail."""

    verdict: Verdict
    correction: str | None
    """A user message with which to ask again, or `None` once the retries are used up."""

    def __init__(self, verdict: Verdict, correction: str | None) -> None:
        super().__init__(verdict, correction)
        self.verdict = verdict
        self.correction = correction

    def __str__(self) -> str:
        return self.verdict.reason
