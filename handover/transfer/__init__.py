"""Packing and unpacking work for `push` and `pull`: git's side, the bundle's format, and its encryption."""
