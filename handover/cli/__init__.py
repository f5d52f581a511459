"""The command line: parse, call one command, print. click names `done_command` "done"."""
