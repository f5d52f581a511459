"""One module for each command, under that command's name. They return frozen values and print nothing."""
