from tests.pages.conftest import visit  # noqa: F401
