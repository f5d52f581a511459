"""The worker in the background: `python -m handover.tasks ROOT [LOCK_DESCRIPTOR]`."""

import contextlib
import os
import sys

from handover.host import system
from handover.project import Project
from handover.tasks import background

if __name__ == "__main__":
    lock = int(sys.argv[2]) if len(sys.argv) > 2 else None
    system.close_inherited(keep=lock or 2)
    system.collect_seldom()

    project = Project.at(sys.argv[1])
    os.chdir(project.root.anchor)  # A working directory would keep its worktree from being removed.
    with contextlib.suppress(KeyboardInterrupt):
        background.run(project, lock, project.settings.reading.stay_seconds)
    os._exit(0)  # Everything is on disk, and taking the interpreter apart takes a while.
