"""The platforms that the command is packed for, and their names in each ecosystem."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Target:
    """`os` and `cpu` are Node's words for them."""

    os: Literal["linux", "darwin", "win32"]
    cpu: Literal["x64", "arm64"]

    @property
    def program(self) -> str:
        return "pawl.exe" if self.os == "win32" else "pawl"

    @property
    def platform(self) -> str:
        return f"{self.os}-{self.cpu}"


TARGETS = {
    "x86_64-unknown-linux-gnu": Target("linux", "x64"),
    "aarch64-unknown-linux-gnu": Target("linux", "arm64"),
    "x86_64-apple-darwin": Target("darwin", "x64"),
    "aarch64-apple-darwin": Target("darwin", "arm64"),
    "x86_64-pc-windows-gnu": Target("win32", "x64"),
    "x86_64-pc-windows-msvc": Target("win32", "x64"),
}
