"""The platform, files, git and places. The per-turn hook imports this package, so it holds nothing itself."""
