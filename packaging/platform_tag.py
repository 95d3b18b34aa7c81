"""A wheel's platform tag, read from the binary so that it promises no system on which the binary would not start."""

import re
import struct
from collections.abc import Iterator

from targets import Target

# The oldest glibc for which installers know a tag on both CPUs.
OLDEST_GLIBC = (2, 17)

# A version without a number, which marks packed relocations, and the release that added it.
NAMED_GLIBC = {"GLIBC_ABI_DT_RELR": (2, 36)}

# The libraries that a manylinux wheel may expect of any system, as far as a Rust program uses them.
SYSTEM_LIBRARY = re.compile(r"(libc|libm|libdl|librt|libutil|libpthread|libgcc_s|ld-linux-[\w-]+)\.so\.\d")

SHT_DYNAMIC, SHT_GNU_VERNEED, DT_NEEDED = 6, 0x6FFFFFFE, 1
LC_VERSION_MIN_MACOSX, LC_BUILD_VERSION = 0x24, 0x32


class UnfitBinaryError(Exception):
    """The binary cannot be shipped for the target."""


def platform_tag(target: Target, binary: bytes) -> str:
    try:
        if target_of(binary) != target:
            raise UnfitBinaryError(f"it is not a program for {target.os} on {target.cpu}")
        match target.os:
            case "linux":
                return linux_tag(binary, "x86_64" if target.cpu == "x64" else "aarch64")
            case "darwin":
                return macos_tag(binary, "x86_64" if target.cpu == "x64" else "arm64")
            case "win32":
                return "win_amd64"
    except struct.error as error:
        raise UnfitBinaryError("it is cut short") from error


def number(binary: bytes, layout: str, offset: int) -> int:
    return int(struct.unpack_from(f"<{layout}", binary, offset)[0])


def target_of(binary: bytes) -> Target | None:
    if binary.startswith(b"\x7fELF\x02\x01"):
        return {62: Target("linux", "x64"), 183: Target("linux", "arm64")}.get(number(binary, "H", 18))
    if binary.startswith(b"\xcf\xfa\xed\xfe"):
        return {0x1000007: Target("darwin", "x64"), 0x100000C: Target("darwin", "arm64")}.get(number(binary, "I", 4))
    if binary.startswith(b"MZ") and binary.startswith(b"PE\0\0\x64\x86", number(binary, "I", 0x3C)):
        return Target("win32", "x64")
    return None


def linux_tag(binary: bytes, cpu: str) -> str:
    for library in needed_libraries(binary):
        if not SYSTEM_LIBRARY.fullmatch(library):
            raise UnfitBinaryError(f"it needs {library}, which not every Linux has")
    needed = [glibc_release(name) for name in needed_versions(binary) if name.startswith("GLIBC_")]
    if not needed:
        raise UnfitBinaryError("it names no version of glibc")
    major, minor = max(OLDEST_GLIBC, *needed)
    return f"manylinux_{major}_{minor}_{cpu}"


def glibc_release(name: str) -> tuple[int, int]:
    if numbered := re.match(r"GLIBC_(\d+)\.(\d+)", name):
        return int(numbered[1]), int(numbered[2])
    if name not in NAMED_GLIBC:
        raise UnfitBinaryError(f"it needs {name}, and the release of glibc that has it is not known")
    return NAMED_GLIBC[name]


def elf_sections(binary: bytes, kind: int) -> Iterator[tuple[bytes, bytes]]:
    """Each section of that kind, with the table of strings that it refers to."""
    table, size, count = number(binary, "Q", 0x28), number(binary, "H", 0x3A), number(binary, "H", 0x3C)
    headers = [struct.unpack_from("<4xI16xQQI", binary, table + index * size) for index in range(count)]
    for found, start, length, link in headers:
        if found == kind:
            _, strings_start, strings_length, _ = headers[link]
            yield binary[start : start + length], binary[strings_start : strings_start + strings_length]


def string_at(strings: bytes, offset: int) -> str:
    return strings[offset : strings.index(b"\0", offset)].decode()


def needed_libraries(binary: bytes) -> Iterator[str]:
    for section, strings in elf_sections(binary, SHT_DYNAMIC):
        yield from (string_at(strings, name) for tag, name in struct.iter_unpack("<qQ", section) if tag == DT_NEEDED)


def needed_versions(binary: bytes) -> Iterator[str]:
    """The section is a linked list of libraries, each with a linked list of versions."""
    for section, strings in elf_sections(binary, SHT_GNU_VERNEED):
        for library in linked_entries(section, 0):
            for version in linked_entries(section, library + number(section, "I", library + 8)):
                yield string_at(strings, number(section, "I", version + 8))


def linked_entries(section: bytes, offset: int) -> Iterator[int]:
    yield offset
    while step := number(section, "I", offset + 12):
        offset += step
        yield offset


def macos_tag(binary: bytes, cpu: str) -> str:
    major, minor = oldest_macos(binary)
    # From macOS 11 on, installers know only whole releases.
    if major >= 11 and minor > 0:
        major, minor = major + 1, 0
    return f"macosx_{major}_{minor}_{cpu}"


def oldest_macos(binary: bytes) -> tuple[int, int]:
    offset = 32
    for _ in range(number(binary, "I", 16)):
        command, size = struct.unpack_from("<II", binary, offset)
        if command in (LC_BUILD_VERSION, LC_VERSION_MIN_MACOSX):
            version = number(binary, "I", offset + (12 if command == LC_BUILD_VERSION else 8))
            return version >> 16, version >> 8 & 0xFF
        offset += size
    raise UnfitBinaryError("it names no oldest version of macOS")
