"""The project's SQLite file, with a module for each table, and its journal. Hooks import this package, so it is empty."""
