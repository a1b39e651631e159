"""A user's own benchmark: its TOML file, its labelled files, and adding or replacing it."""
