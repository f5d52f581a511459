"""One function for each thing that a user can ask for. They return frozen values and print nothing."""
