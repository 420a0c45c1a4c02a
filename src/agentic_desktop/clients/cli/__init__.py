"""The `w3bs-desktop` command."""
