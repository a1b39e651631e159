"""Send a submission to a Glueboard server."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

import requests

from glue_core.errors import InputError
from glue_core.ingest import Upload
from glue_core.notices import Notice, notice

TIMEOUT = (10, 600)  # seconds to connect, and to wait for the scores
# A proxy in front of the board gives these in a form of its own.
_FROM_A_PROXY = {
    413: "The upload is over its proxy's limit. Send a zip, or ask the board's host to raise that.",
    502: "Its proxy cannot reach the board. Try again later, or tell the board's host.",
    503: "The board is unavailable for now. Try again later, or tell its host.",
    504: "Its proxy stopped waiting. The run may still be saved: look before you submit again.",
}


def send(
    uploads: Sequence[Upload], url: str, token: str, fields: Mapping[str, Any]
) -> dict[str, Any]:
    """Post files to a board, and return its JSON document for the saved runs."""
    if not token.isascii():
        raise InputError(
            "That is not a token. Copy it again: it begins with gb_.", code="bad_token"
        )
    upload = uploads[0] if len(uploads) == 1 else _zipped(uploads)
    try:
        response = requests.post(
            f"{url.rstrip('/')}/api/submissions",
            params={**fields, "filename": upload.name},
            data=upload.data,
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=TIMEOUT,
            allow_redirects=False,
        )
    except requests.RequestException as error:
        raise InputError(
            f"{url} does not answer. Check the address, with its https:// and port, and try again.",
            code="no_answer",
        ) from error
    try:
        document: dict[str, Any] = response.json()
        if response.status_code == 201:
            return document
        first, *rest = map(
            Notice.model_validate, document.get("problems") or [{"message": document["error"]}]
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        elsewhere = "The reply is not from a Glueboard server. Check the address."
        first = notice(_FROM_A_PROXY.get(response.status_code, elsewhere), code="not_a_board")
        rest = []
    problem = f"{url} answered {response.status_code}. {first.message}"
    raise InputError(problem, *first.fixes, code=first.code, details=rest)


def _zipped(uploads: Sequence[Upload]) -> Upload:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for upload in uploads:
            archive.writestr(upload.name, upload.data)
    return Upload("submission.zip", buffer.getvalue())
