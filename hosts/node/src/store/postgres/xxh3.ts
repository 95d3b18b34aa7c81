// XXH3 of 64 bits with no seed, by which every host turns a scope's name into the number of its lock.

const SECRET = Buffer.from(
  "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c" +
    "3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364" +
    "eac5ac8334d3ebc3c581a0fffa1363eb170ddd51b7f0da49d316552629d4689e2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e",
  "hex",
);
const SMALL_PRIMES = [0x9e3779b1n, 0x85ebca77n, 0xc2b2ae3dn] as const;
const PRIMES = [0x9e3779b185ebca87n, 0xc2b2ae3d27d4eb4fn, 0x165667b19e3779f9n, 0x85ebca77c2b2ae63n, 0x27d4eb2f165667c5n] as const;

const wrap = (value: bigint) => BigInt.asUintN(64, value);
const secret = (at: number) => SECRET.readBigUInt64LE(at);
const fold = (a: bigint, b: bigint) => wrap(a * b) ^ ((a * b) >> 64n);
const rotate = (value: bigint, bits: bigint) => wrap(value << bits) | (value >> (64n - bits));

function avalanche(sum: bigint): bigint {
  const mixed = wrap((wrap(sum) ^ (wrap(sum) >> 37n)) * 0x165667919e3779f9n);
  return mixed ^ (mixed >> 32n);
}

function upTo8(bytes: Buffer): bigint {
  const prime = 0x9fb21c651e98df25n;
  let hash = (BigInt(bytes.readUInt32LE(bytes.length - 4)) + (BigInt(bytes.readUInt32LE()) << 32n)) ^ secret(8) ^ secret(16);
  hash = wrap((hash ^ rotate(hash, 49n) ^ rotate(hash, 24n)) * prime);
  hash = wrap((hash ^ ((hash >> 35n) + BigInt(bytes.length))) * prime);
  return hash ^ (hash >> 28n);
}

function upTo16(bytes: Buffer): bigint {
  const low = bytes.readBigUInt64LE() ^ secret(24) ^ secret(32);
  const high = bytes.readBigUInt64LE(bytes.length - 8) ^ secret(40) ^ secret(48);
  const swapped = Buffer.alloc(8);
  swapped.writeBigUInt64LE(low);
  return avalanche(BigInt(bytes.length) + swapped.readBigUInt64BE() + high + fold(low, high));
}

function upTo240(bytes: Buffer): bigint {
  const { length } = bytes;
  const mix = (at: number, key: number) => fold(bytes.readBigUInt64LE(at) ^ secret(key), bytes.readBigUInt64LE(at + 8) ^ secret(key + 8));
  let sum = BigInt(length) * PRIMES[0];
  if (length <= 128) {
    for (let at = 0; at * 2 < length; at += 16) sum += mix(at, at * 2) + mix(length - at - 16, at * 2 + 16);
    return avalanche(sum);
  }
  for (let at = 0; at < 128; at += 16) sum += mix(at, at);
  sum = avalanche(sum);
  for (let at = 128; at + 16 <= length; at += 16) sum += mix(at, at - 125);
  return avalanche(sum + mix(length - 16, 119));
}

function long(bytes: Buffer): bigint {
  let lanes = [SMALL_PRIMES[2], PRIMES[0], PRIMES[1], PRIMES[2], PRIMES[3], SMALL_PRIMES[1], PRIMES[4], SMALL_PRIMES[0]] as bigint[];
  function addStripe(at: number, key: number): void {
    lanes = lanes.map((sum, lane) => {
      const keyed = bytes.readBigUInt64LE(at + lane * 8) ^ secret(key + lane * 8);
      return wrap(sum + bytes.readBigUInt64LE(at + (lane ^ 1) * 8) + (keyed & 0xffffffffn) * (keyed >> 32n));
    });
  }
  for (let stripe = 0; (stripe + 1) * 64 < bytes.length; stripe++) {
    addStripe(stripe * 64, (stripe % 16) * 8);
    if (stripe % 16 === 15) lanes = lanes.map((sum, lane) => wrap((sum ^ (sum >> 47n) ^ secret(128 + lane * 8)) * SMALL_PRIMES[0]));
  }
  addStripe(bytes.length - 64, 121);
  const keyed = (lane: number) => (lanes[lane] ?? 0n) ^ secret(11 + lane * 8);
  return avalanche([0, 2, 4, 6].reduce((sum, lane) => sum + fold(keyed(lane), keyed(lane + 1)), BigInt(bytes.length) * PRIMES[0]));
}

/** For four bytes or more: no lock has a shorter name. */
export function xxh3(bytes: Buffer): bigint {
  if (bytes.length <= 8) return upTo8(bytes);
  if (bytes.length <= 16) return upTo16(bytes);
  return bytes.length <= 240 ? upTo240(bytes) : long(bytes);
}
