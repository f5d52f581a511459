"""BLAKE2 for hooks. `hashlib` loads OpenSSL, which takes as long as the rest of a hook."""

try:
    from _blake2 import blake2s
except ImportError:
    from hashlib import blake2s  # type: ignore[assignment,unused-ignore]


def short(data: bytes, size: int) -> str:
    """So many bytes of hash, in hex."""
    return blake2s(data, digest_size=size).hexdigest()
