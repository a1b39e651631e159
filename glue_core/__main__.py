"""`python -m glue_core` is the `glueboard` command."""

from glue_core.cli import main

main()
