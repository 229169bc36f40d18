"""Reads and writes a user's file, with a clear error for each way that can fail."""

import gzip
import os
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wantads.core.errors import InputError

PathLike = str | os.PathLike[str]
MB = 1_000_000
# What Windows and Excel write. Each rarer code page is one more way to misread a short file.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 "
    "gb18030 big5hkscs cp932 cp949 euc-jp koi8-r cp1253 cp1254 cp1255 cp1256 mac-roman"
).split()


def suffix_of(path: Path) -> str:
    """The lower-case ending that names the format: ``.csv`` for ``Ads.CSV.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, limit: int) -> bytes:
    """The content, unpacked if it is gzipped. The limit holds for the unpacked size."""
    try:
        with path.open("rb") as file:
            if file.peek(2)[:2] == b"\x1f\x8b":
                content = gzip.GzipFile(fileobj=file).read(limit + 1)
            elif os.fstat(file.fileno()).st_size > limit:
                raise too_large(path, limit)
            else:
                content = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except InputError:
        raise
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} can't be read: {cause}.") from error
    if len(content) > limit:
        raise too_large(path, limit)
    return content


def too_large(name: object, limit: int) -> InputError:
    return InputError(f"{name} is larger than the limit of {limit // MB:,} MB. Split it.")


def refuse_overwriting(output: Path, *inputs: object) -> None:
    for each in inputs:
        if (
            isinstance(each, str | Path)
            and os.path.exists(each)
            and output.exists()
            and output.samefile(each)
        ):
            raise InputError(f"Writing {output} would overwrite an input. Name another file.")


def encoding_of(content: bytes, name: object) -> str:
    import chardet

    found = chardet.detect(
        content,
        include_encodings=_ENCODINGS,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )
    if found["encoding"] is None:
        raise InputError(f"{name} is a binary file, not text. Save it as UTF-8 text.")
    return found["encoding"]


def decode(content: bytes, name: object) -> str:
    return content.decode(encoding_of(content, name), "replace")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """The file appears complete or not at all, so that a failure never ruins an earlier one."""
    path = path.resolve() if path.is_file() else path
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device is written, not replaced
            with path.open("wb") as file:
                yield file
            return
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
