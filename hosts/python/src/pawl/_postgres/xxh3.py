"""XXH3 of 64 bits with no seed, by which every host turns a scope's name into the number of its lock."""

_SECRET = bytes.fromhex(
    "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79e64eccc0e578825ad07dccff7221"
    "b8084674f743248ee03590e6813a264c3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8"
    "a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364eac5ac8334d3ebc3c581a0fffa1363eb"
    "170ddd51b7f0da49d316552629d4689e2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e"
)
_SMALL_PRIMES = (0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D)
_PRIMES = (0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5)
_MASK = (1 << 64) - 1


def xxh3(data: bytes) -> int:
    """For four bytes or more: no lock has a shorter name."""
    if len(data) <= 8:
        return _up_to_8(data)
    if len(data) <= 16:
        return _up_to_16(data)
    return _up_to_240(data) if len(data) <= 240 else _long(data)


def _word(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 8], "little")


def _secret(at: int) -> int:
    return _word(_SECRET, at)


def _fold(a: int, b: int) -> int:
    return (a * b & _MASK) ^ (a * b >> 64)


def _rotate(value: int, bits: int) -> int:
    return (value << bits & _MASK) | value >> (64 - bits)


def _avalanche(total: int) -> int:
    total &= _MASK
    total = (total ^ total >> 37) * 0x165667919E3779F9 & _MASK
    return total ^ total >> 32


def _up_to_8(data: bytes) -> int:
    prime = 0x9FB21C651E98DF25
    value = _word(data[-4:] + data[:4], 0) ^ _secret(8) ^ _secret(16)
    value = (value ^ _rotate(value, 49) ^ _rotate(value, 24)) * prime & _MASK
    value = (value ^ ((value >> 35) + len(data))) * prime & _MASK
    return value ^ value >> 28


def _up_to_16(data: bytes) -> int:
    low = _word(data, 0) ^ _secret(24) ^ _secret(32)
    high = _word(data, len(data) - 8) ^ _secret(40) ^ _secret(48)
    return _avalanche(len(data) + _word(low.to_bytes(8, "big"), 0) + high + _fold(low, high))


def _up_to_240(data: bytes) -> int:
    def mix(at: int, key: int) -> int:
        return _fold(_word(data, at) ^ _secret(key), _word(data, at + 8) ^ _secret(key + 8))

    length = len(data)
    total = length * _PRIMES[0]
    if length <= 128:
        pairs = (mix(at, at * 2) + mix(length - at - 16, at * 2 + 16) for at in range(0, (length + 1) // 2, 16))
        return _avalanche(total + sum(pairs))
    total = _avalanche(total + sum(mix(at, at) for at in range(0, 128, 16)))
    return _avalanche(total + sum(mix(at, at - 125) for at in range(128, length - 15, 16)) + mix(length - 16, 119))


def _long(data: bytes) -> int:
    lanes = [_SMALL_PRIMES[2], *_PRIMES[:4], _SMALL_PRIMES[1], _PRIMES[4], _SMALL_PRIMES[0]]

    def add_stripe(at: int, key: int) -> None:
        for lane in range(8):
            keyed = _word(data, at + lane * 8) ^ _secret(key + lane * 8)
            lanes[lane] += _word(data, at + (lane ^ 1) * 8) + (keyed & 0xFFFFFFFF) * (keyed >> 32)
            lanes[lane] &= _MASK

    for stripe in range((len(data) - 1) // 64):
        add_stripe(stripe * 64, stripe % 16 * 8)
        if stripe % 16 == 15:
            for lane, total in enumerate(lanes):
                lanes[lane] = (total ^ total >> 47 ^ _secret(128 + lane * 8)) * _SMALL_PRIMES[0] & _MASK
    add_stripe(len(data) - 64, 121)
    keyed = [total ^ _secret(11 + lane * 8) for lane, total in enumerate(lanes)]
    return _avalanche(len(data) * _PRIMES[0] + sum(map(_fold, keyed[::2], keyed[1::2])))
