"""Reads a `postgres://` URL as the `pawl` command does.

libpq's own reading has other defaults for TLS, quotes a bad URL with its password, and fills gaps from variables such
as `PGDATABASE`, with which one URL could lead two hosts to different stores.
"""

import getpass
import os
import re
import ssl
from dataclasses import dataclass, field
from urllib.parse import unquote

from .._environment import variable
from .._errors import PawlError

_URL = re.compile(r"\w+://(?:([^?]*)@)?([^/?]*)(?:/([^?]*))?(?:\?(.*))?", re.DOTALL)
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::(.*))?", re.DOTALL)
_LOCAL = re.compile(r"/.*|localhost|127(\.\d+){3}|::1")
_DEFAULT_PORT = "5432"

_READ = re.compile(r"user|password|dbname|options|ssl(mode|rootcert|negotiation)|gssencmode")
# The first of each is the default.
_CHOICES = {
    "channel_binding": ("prefer", "disable", "require"),
    "target_session_attrs": ("any", "read-write", "read-only"),
}
_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
# These change neither which store is reached nor how safely, and pawl sets its own time limits.
_IGNORED = re.compile(
    r"application_name|connect_timeout|tcp_user_timeout|load_balance_hosts|keepalives(_idle|_interval|_retries)?"
)

# Keeps libpq from reading its default files in the user's home.
_NO_FILE = os.path.join(os.devnull, "none")


@dataclass(frozen=True)
class Host:
    name: str
    """A name, an IP address, or the folder of a socket."""
    port: int
    ip: str | None
    """The IP address to use in place of looking the name up."""


@dataclass(frozen=True)
class Address:
    name: str
    """For messages, so it holds no password."""
    hosts: list[Host]
    settings: dict[str, str] = field(repr=False)
    """For libpq."""
    may_be_plain: bool
    """Whether to go on without TLS if the server says that it has none."""


def parse(url: str) -> Address:
    options, lists = _split(url)

    def option(name: str) -> str:
        return options.get(name, variable(f"PG{name.upper()}") or "")

    hosts = _hosts(lists["host"], lists["port"], lists["hostaddr"])
    if option("gssencmode") == "require":
        raise _invalid("gssencmode is `require`, and pawl encrypts only with TLS")
    default_mode = "prefer" if all(_LOCAL.fullmatch(host.name) for host in hosts) else "verify-full"
    mode = _one_of("sslmode", option("sslmode") or default_mode, _MODES)
    user = options.get("user") or getpass.getuser()
    settings = {
        "user": user,
        "password": option("password"),
        "passfile": _NO_FILE,
        "dbname": options.get("dbname") or user,
        "options": options.get("options", ""),
        "application_name": "pawl",
        "client_encoding": "UTF8",
        "gssencmode": "disable",
        # A program may be idle for hours, and a router would then forget its connection.
        "keepalives_idle": "60",
        **_security(mode, option("sslrootcert")),
        **{name: _one_of(name, options.get(name), values) for name, values in _CHOICES.items()},
    }
    # Only libpq 17 and later know it.
    if negotiation := options.get("sslnegotiation"):
        settings["sslnegotiation"] = negotiation
    place = "a local socket" if hosts[0].name.startswith("/") else hosts[0].name
    return Address(f"PostgreSQL at {place}:{hosts[0].port}", hosts, settings, mode in ("allow", "prefer"))


def _invalid(cause: str) -> PawlError:
    return PawlError("store", f"the PostgreSQL URL cannot be used: {cause}")


def _groups(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    if not (match := pattern.fullmatch(text)):
        raise _invalid("it is malformed")
    return match.groups("")


def _split(url: str) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The options that have one value, and those that have one for each host."""
    credentials, authority, path, query = _groups(_URL, url)
    user, has_password, password = credentials.partition(":")
    options = {"user": unquote(user), "dbname": unquote(path)}
    if has_password:
        options["password"] = unquote(password)
    lists: dict[str, list[str]] = {"host": [], "port": [], "hostaddr": []}
    for host in authority.split(",") if authority else []:
        bracketed, plain, port = _groups(_HOST, host)
        lists["host"].append(unquote(bracketed or plain))
        lists["port"].append(port)
    for pair in filter(None, query.split("&")):
        name, has_value, value = pair.partition("=")
        if has_value and name in lists:
            lists[name] += unquote(value).split(",")
        elif has_value and (_READ.fullmatch(name) or name in _CHOICES):
            options[name] = unquote(value.replace("+", " ") if name == "sslrootcert" else value)
        elif not has_value or not _IGNORED.fullmatch(name):
            # A `?` in a password makes the rest of it look like an option.
            raise _invalid(f"unknown option `{name}`" if has_value and "@" not in query else "unknown option")
    return options, lists


def _hosts(names: list[str], ports: list[str], ips: list[str]) -> list[Host]:
    if not names or not all(names):
        raise _invalid("it names no host")
    if len(ports) > 1 and len(ports) != len(names):
        raise _invalid("its hosts and ports differ in number")
    if ips and len(ips) != len(names):
        raise _invalid("its `host` and `hostaddr` differ in number")
    ports = [port or _DEFAULT_PORT for port in ports or [""]]
    if not all(re.fullmatch(r"[0-9]{1,5}", port) and int(port) <= 0xFFFF for port in ports):
        raise _invalid("its port is not a number up to 65535")
    return [Host(name, int(ports[at % len(ports)]), ips[at] if ips else None) for at, name in enumerate(names)]


def _one_of(name: str, given: str | None, values: tuple[str, ...]) -> str:
    if given and given not in values:
        raise _invalid(f"{name} is `{given}`, not {', '.join(values[:-1])} or {values[-1]}")
    return given or values[0]


def _security(mode: str, roots: str) -> dict[str, str]:
    """libpq's `prefer` is never used, since it would go on without TLS after a certificate had failed its check."""
    if mode == "disable" or not (roots or mode.startswith("verify")):
        return {"sslmode": "disable" if mode == "disable" else "require", "sslrootcert": _NO_FILE}
    if roots in ("", "system"):
        # A public authority signs anyone's certificate, so with the system's only the name proves anything.
        # Python is asked where they are, since the OpenSSL in psycopg's wheel was built for another machine.
        return {"sslmode": "verify-full", "sslrootcert": ssl.get_default_verify_paths().cafile or "system"}
    try:
        open(roots, "rb").close()
    except OSError as error:
        raise _invalid(f"sslrootcert {roots}: {error.strerror}") from None
    return {"sslmode": "verify-full" if mode == "verify-full" else "verify-ca", "sslrootcert": roots}
