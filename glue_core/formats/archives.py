"""Open zips in memory, within limits. Nothing is extracted to disk."""

import gzip
import io
import os
import zipfile
import zlib
from pathlib import Path

from glue_core.errors import InputError
from glue_core.formats import limits

RUNS_INDEX = "glueboard-runs.json"  # the first file of a zip that `glueboard export` wrote

_BROKEN = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError),
    *(RuntimeError, NotImplementedError),
)


def is_export(source: bytes | Path) -> bool:
    """Say whether `glueboard export` wrote this, without reading the listing of a huge zip."""
    size = 30 + len(RUNS_INDEX)  # the first file's name starts at byte 30
    if isinstance(source, Path):
        if not (source.is_file() and os.access(source, os.R_OK)):
            return False
        with source.open("rb") as file:
            source = file.read(size)
    return source.startswith(b"PK") and source[30:size] == RUNS_INDEX.encode()


def open_zip(name: str, source: bytes | Path) -> zipfile.ZipFile:
    """Open a zip without unpacking it. An upload, given as bytes, must be within the limits."""
    # Counted in the raw bytes: to parse a listing of a million entries takes long already.
    if isinstance(source, bytes):
        limits.check_files(name, source.count(b"PK\x01\x02"))
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except _BROKEN as error:
        raise _broken(name) from error
    if not isinstance(source, bytes):
        return archive
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError(
                f"{name} is protected by a password. Zip it again without one.", code="password"
            )
        # Python bounds the output of no other method while it unpacks.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                f"{name} is compressed in an unusual way. Zip it again with Deflate.",
                code="unusual_compression",
            )
    return archive


def read_member(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Unpack one file, up to the size in the listing, which may be wrong."""
    if member.file_size > limits.MAX_MEMBER_BYTES:
        raise InputError(
            f"{name}/{member.filename} unpacks to over 1 GB. Check the zip.", code="too_large"
        )
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _BROKEN as error:
        raise _broken(name) from error


def gunzip(name: str, data: bytes, room: int) -> bytes:
    """Unpack a .gz file, which may take `room` bytes."""
    content = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while content.tell() <= room and (piece := file.read(limits.MB)):
                content.write(piece)
    except _BROKEN as error:
        problem = f"{name} is a damaged or incomplete gzip file. Create it or download it again."
        raise InputError(problem, code="damaged_file") from error
    if content.tell() > room:
        raise InputError(
            f"{name} unpacks to too much: the limit is {limits.MAX_UNPACKED_BYTES // limits.MB} MB "
            f"in all. {limits.FIX}",
            code="too_large",
        )
    return content.getvalue()


def _broken(name: str) -> InputError:
    return InputError(
        f"{name} is a damaged or incomplete zip file. Create it or download it again.",
        code="damaged_file",
    )
