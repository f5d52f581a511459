"""From events to items. Nothing here does I/O, except to read packaged data."""
