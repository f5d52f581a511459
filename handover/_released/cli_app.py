"""What `handover.cli.app` lost."""

# Under each heading of the help: the module that has the commands, and their names.
GROUPS = {
    "Project": ("project", "on off status doctor demo"),
    "Note": ("note", "show save switch pin forget why history search"),
    "Branches": ("branches", "board block resolve prune"),
    "Queue": ("queue", "flush jobs retry logs"),
    "Sessions": ("sessions", "list make audit-compact snapshot audit compact-matrix"),
    "Set-up": ("setup", "setup uninstall config template router trust migrate completion"),
    "": ("hidden", "hook enqueue worker prompt-router hook-install hook-uninstall"),
}
