"""The release's number. It is kept here, because a clone can run without being installed."""

VERSION = "1.2.0"
