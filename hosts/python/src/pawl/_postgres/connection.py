"""A connection on which everything has a time limit, since a server may accept and then say nothing.

It is made of `psycopg.pq`, because psycopg's own connections wait for an answer without end, and for two seconds at
least to connect. This is the only module that imports psycopg.
"""

import selectors
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager

import psycopg
from psycopg import pq
from psycopg.conninfo import make_conninfo
from psycopg.pq.abc import PGconn, PGresult

from .._errors import PawlError
from .address import Address, Host
from .table import Row, Statement

# A lock that was not freed in time, a deadlock, and a failure to serialize.
_CONFLICTS = (b"55P03", b"40P01", b"40001")

# What libpq says when the server answers that it has no TLS.
_NO_TLS = "server does not support SSL"


class Connection:
    """It connects on `open`, and closes after any failure but a conflict."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._server: PGconn | None = None
        self._deadline = 0.0
        self.has_timed_out = False

    @property
    def is_open(self) -> bool:
        return self._server is not None

    def open(self, limit: float) -> None:
        """Tries the address's hosts in order, for `limit` seconds in all."""
        with self._within(limit):
            failure: Exception = psycopg.OperationalError("the host has no address")
            for host in self._address.hosts:
                try:
                    return self._connect_to(host)
                except (psycopg.Error, socket.gaierror, UnicodeError) as error:
                    failure = error
            raise failure

    def ask(self, statements: Sequence[Statement], limit: float) -> list[list[Row]]:
        """Each statement's rows. They go to the server in one round trip."""
        with self._within(limit):
            if not (server := self._server):
                raise psycopg.OperationalError("the connection was lost")
            for text, values in statements:
                server.send_query_params(text.encode(), values, result_format=pq.Format.BINARY)
            server.pipeline_sync()
            results = list(self._results(server))
            failed = next((result for result in results if result.status == pq.ExecStatus.FATAL_ERROR), None)
            if failed and failed.error_field(pq.DiagnosticField.SQLSTATE) not in _CONFLICTS:
                raise psycopg.OperationalError(failed.get_error_message())
        if failed:
            raise PawlError("busy", f"{self._address.name} is locked by another process")
        return [_rows(result) for result in results]

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            server.finish()

    @contextmanager
    def _within(self, limit: float) -> Iterator[None]:
        self._deadline = time.monotonic() + limit
        self.has_timed_out = False
        try:
            yield
        except BaseException as error:
            # The server's state is unknown. It rolls back when the connection ends.
            self.close()
            if not isinstance(error, psycopg.Error | OSError | UnicodeError):
                raise
            self.has_timed_out = isinstance(error, TimeoutError)
            cause = f"no answer within {limit:g}s" if self.has_timed_out else " ".join(str(error).split())
            raise PawlError("store", f"{self._address.name}: {cause}") from error

    def _connect_to(self, host: Host) -> None:
        ips = [""] if host.name.startswith("/") else [host.ip] if host.ip else self._look_up(host.name)
        place = {"host": ",".join([host.name] * len(ips)), "hostaddr": ",".join(ips), "port": str(host.port)}
        try:
            self._connect({**self._address.settings, **place})
        except psycopg.OperationalError as error:
            if not self._address.may_be_plain or _NO_TLS not in str(error):
                raise
            self._connect({**self._address.settings, **place, "sslmode": "disable", "sslrootcert": "none"})

    def _look_up(self, name: str) -> list[str]:
        """On a thread, since a name server may not answer either, and libpq would wait for it."""
        found: Future[list[str]] = Future()

        def look_up() -> None:
            try:
                found.set_result([str(info[4][0]) for info in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)])
            except Exception as error:
                found.set_exception(error)

        try:
            threading.Thread(target=look_up, name="pawl-look-up", daemon=True).start()
        except RuntimeError:
            # No thread can start while the interpreter shuts down.
            look_up()
        return found.result(self._deadline - time.monotonic())

    def _connect(self, settings: dict[str, str]) -> None:
        self.close()
        server = self._server = pq.PGconn.connect_start(make_conninfo("", **settings).encode())
        status: int = pq.PollingStatus.WRITING
        while status != pq.PollingStatus.OK:
            if server.status == pq.ConnStatus.BAD:
                raise psycopg.OperationalError(server.get_error_message())
            self._wait(server, selectors.EVENT_READ if status == pq.PollingStatus.READING else selectors.EVENT_WRITE)
            status = server.connect_poll()
        server.nonblocking = 1
        server.enter_pipeline_mode()

    def _results(self, server: PGconn) -> Iterator[PGresult]:
        while True:
            # Reading goes on while there is more to send, or both sides could wait for the other.
            while (has_unsent := server.flush()) or server.is_busy():
                self._wait(server, selectors.EVENT_READ | (selectors.EVENT_WRITE if has_unsent else 0))
                server.consume_input()
            if result := server.get_result():
                if result.status == pq.ExecStatus.PIPELINE_SYNC:
                    return
                yield result
            elif server.status == pq.ConnStatus.BAD:
                raise psycopg.OperationalError(server.get_error_message())

    def _wait(self, server: PGconn, events: int) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(server.socket, events)
            if not selector.select(self._deadline - time.monotonic()):
                raise TimeoutError


def _rows(result: PGresult) -> list[Row]:
    columns = range(result.nfields)
    return [tuple(result.get_value(row, column) or b"" for column in columns) for row in range(result.ntuples)]
