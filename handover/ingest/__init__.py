"""From a transcript to the store to a file: the only writer of turns and notes."""
