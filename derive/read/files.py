"""Files to bytes and bytes to text, within the limits."""

from pathlib import Path

from derive.errors import InputError


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    check_size(len(data), limit, str(path))
    return data


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(f"{name}: larger than the limit of {limit // 1_000_000} MB")


def decode(data: bytes, encoding: str, name: str) -> str:
    """The text without its byte order mark, and with its line ends as they are."""
    advice = "name its encoding with --encoding"
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding: {encoding!r} is not a known text encoding") from None
    except UnicodeError as error:
        where = f" (line {len(data[: error.start + 1].splitlines())})" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(f"{name}: not {encoding.removesuffix('-sig').upper()} text{where}; {advice}") from None
    if "\0" in text:
        raise InputError(f"{name}: holds NUL bytes; if it is text, {advice}")
    return text.removeprefix("\ufeff")
