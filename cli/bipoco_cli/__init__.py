"""The `bipoco` command."""
