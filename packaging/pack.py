"""Lays out the wheel and the npm packages of one binary, and has `wheel` and `npm` pack them. build.sh runs it."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from platform_tag import UnfitBinaryError, platform_tag
from targets import TARGETS, Target

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class About:
    version: str
    license: str
    description: str


def read_about() -> About:
    workspace = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
    command = tomllib.loads((ROOT / "hosts/cli/Cargo.toml").read_text("utf-8"))["package"]
    return About(workspace["version"], workspace["license"], command["description"])


def write(path: Path, content: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(mode)


def headers(fields: dict[str, str]) -> bytes:
    return "".join(f"{name}: {value}\n" for name, value in fields.items()).encode()


def pack_wheel(about: About, target: Target, tag: str, binary: bytes, folder: Path, out: Path) -> None:
    """An installer copies a wheel's scripts as they are, so the `pawl` on PATH is the binary."""
    version = str(Version(about.version))
    info = folder / f"pawl_cli-{version}.dist-info"
    metadata = {
        "Metadata-Version": "2.4",
        "Name": "pawl-cli",
        "Version": version,
        "Summary": about.description,
        "License-Expression": about.license,
        "License-File": "LICENSE",
    }
    wheel = {"Wheel-Version": "1.0", "Generator": "pawl", "Root-Is-Purelib": "false", "Tag": f"py3-none-{tag}"}
    write(info / "METADATA", headers(metadata))
    write(info / "WHEEL", headers(wheel))
    write(info / "licenses/LICENSE", (ROOT / "LICENSE").read_bytes())
    write(folder / f"pawl_cli-{version}.data/scripts" / target.program, binary, 0o755)
    subprocess.run([sys.executable, "-m", "wheel", "pack", "-d", out, folder], check=True, stdout=subprocess.DEVNULL)


def pack_npm(about: About, name: str, fields: dict[str, object], folder: Path, out: Path) -> None:
    manifest = {"name": name, "version": about.version, "description": about.description, "license": about.license}
    write(folder / "package.json", json.dumps(manifest | fields, indent=2).encode() + b"\n")
    write(folder / "LICENSE", (ROOT / "LICENSE").read_bytes())
    # On Windows it is npm.cmd, which only `which` finds. The cache would keep a copy of every package.
    command = [shutil.which("npm") or "npm", "pack", "--offline", "--loglevel=error", f"--cache={folder}-cache"]
    subprocess.run([*command, f"--pack-destination={out}"], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def lay_out_binary(target: Target, binary: bytes, folder: Path) -> dict[str, object]:
    """Returns the manifest's fields for it. Without `preferUnplugged`, Yarn would keep it in an archive."""
    write(folder / "bin" / target.program, binary, 0o755)
    libc = {"libc": ["glibc"]} if target.os == "linux" else {}
    return {"os": [target.os], "cpu": [target.cpu], **libc, "preferUnplugged": True}


def pack_npm_standalone(about: About, target: Target, binary: bytes, folder: Path, out: Path) -> None:
    """One file that installs by itself. Its `bin` is the binary, which then runs without Node."""
    fields = lay_out_binary(target, binary, folder) | {"bin": {"pawl": f"bin/{target.program}"}}
    pack_npm(about, f"pawl-cli-{target.platform}", fields, folder, out)


def pack_npm_dependency(about: About, target: Target, binary: bytes, folder: Path, out: Path) -> None:
    """It must have no `bin`: npm deletes the links of each platform that it skips, and so the launcher's too."""
    pack_npm(about, f"pawl-binary-{target.platform}", lay_out_binary(target, binary, folder), folder, out)


def pack_npm_launcher(about: About, folder: Path, out: Path) -> None:
    write(folder / "launcher.mjs", (ROOT / "packaging/npm/launcher.mjs").read_bytes(), 0o755)
    fields: dict[str, object] = {
        "bin": {"pawl": "launcher.mjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"pawl-binary-{target.platform}": about.version for target in TARGETS.values()},
    }
    pack_npm(about, "pawl-cli", fields, folder, out)


def kind_of(package: Path) -> str:
    """A package's file name without the versions in it: its own, and glibc's or macOS's."""
    name = re.sub(r"-\d+\.\d+\.\d+.*?(?=-py3-|\.tgz$)", "", package.name)
    return re.sub(r"(manylinux|macosx)_\d+_\d+", r"\1", name)


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A folder whose files are then renamed into `out`, so that nobody reads half a package.

    They replace those of an earlier build, so that a pattern in a command finds one file.
    """
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.resolve(), prefix=".packing-") as stage:
        yield Path(stage)
        for package in sorted(filter(Path.is_file, Path(stage).iterdir())):
            for earlier in out.iterdir():
                if kind_of(earlier) == kind_of(package):
                    earlier.unlink()
            print(package.replace(out / package.name))


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/build.sh")
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("binary", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    about, target, out = read_about(), TARGETS[arguments.target], arguments.out
    try:
        binary = arguments.binary.read_bytes()
        tag = platform_tag(target, binary)
    except (OSError, UnfitBinaryError) as error:
        sys.exit(f"build.sh: cannot pack {arguments.binary}: {error}")

    with staging(out) as stage:
        pack_wheel(about, target, tag, binary, stage / "wheel", stage)
        pack_npm_standalone(about, target, binary, stage / "standalone", stage)
    with staging(out / "npm-registry") as stage:
        pack_npm_dependency(about, target, binary, stage / "dependency", stage)
        pack_npm_launcher(about, stage / "launcher", stage)


if __name__ == "__main__":
    main()
