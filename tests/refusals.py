"""Expect an error by its code, whatever its wording."""

import pytest

from glue_core.errors import InputError


def raises_code(code):
    return pytest.raises(InputError, check=lambda error: error.notice.code == code)
