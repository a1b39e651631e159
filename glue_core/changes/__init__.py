"""The one way to change what a user has saved: whole or not at all, with a trash."""

from glue_core.changes.journal import settle
from glue_core.changes.transaction import FileTransaction, changing_files

__all__ = ["FileTransaction", "changing_files", "settle"]
