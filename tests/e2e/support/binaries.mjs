// The smallest files that pass for a program of another platform, for what only reads their headers.

/** Little-endian 32-bit numbers. */
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** A Mach-O program that needs macOS `major.minor`. Before 10.14, a different load command said so. */
export function macosProgram(cpu, major, minor) {
  const version = (major << 16) | (minor << 8);
  const uuid = [0x1b, 24, 0, 0, 0, 0];
  const oldest = major === 10 && minor < 14 ? [0x24, 16, version, 0] : [0x32, 24, 1, version, 0, 0];
  return words(0xfeedfacf, { x64: 0x1000007, arm64: 0x100000c }[cpu], 0, 2, 2, 4 * (uuid.length + oldest.length), 0, 0, ...uuid, ...oldest);
}

export const windowsProgram = () =>
  Buffer.concat([Buffer.from("MZ"), Buffer.alloc(58), words(64), Buffer.from("PE\0\0\x64\x86", "latin1")]);

/** A copy of a Linux program whose header names that CPU. */
export function forLinuxCpu(program, cpu) {
  const copy = Buffer.from(program);
  copy.writeUInt16LE({ x64: 62, arm64: 183 }[cpu], 18);
  return copy;
}
