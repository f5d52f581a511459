"""Goes when its last caller uses `git_command`."""

from handover.host.git_command import changed as changed
