"""Write a mended file back: all of it or none of it."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from derive.errors import InputError


def save(path: Path, before: bytes, after: bytes) -> None:
    """Replace `before` by `after`, keeping the file's mode, its owner and any symbolic link to it."""
    target = path.resolve()
    try:
        status = target.stat()
        if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
            raise InputError(f"cannot fix {path}: it is read-only")
        if target.read_bytes() != before:
            raise InputError(f"cannot fix {path}: it changed while it was being checked")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".dualcheck-") as scratch:
            draft = Path(scratch, target.name)
            with draft.open("wb") as stream:
                stream.write(after)
                stream.flush()
                os.fsync(stream.fileno())
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, status.st_uid, status.st_gid)
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot fix {path}: {error.strerror}") from error


def holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False
