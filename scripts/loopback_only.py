"""Run a command in a network namespace that has loopback alone, where the system allows one."""

import os
import shutil
import socket
import struct
import subprocess
import sys

_INSIDE = "--inside"


def _bring_up_loopback() -> None:
    import fcntl

    set_flags, up_loopback_running = 0x8914, 0x49
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up_loopback_running))


def main(command: list[str]) -> int:
    if command[0] == _INSIDE:
        _bring_up_loopback()
        os.execvp(command[1], command[1:])
    if shutil.which("unshare"):
        unshare = ["unshare", "--net"]
        if os.geteuid() != 0:
            unshare.append("--map-root-user")
        if subprocess.run([*unshare, "true"], capture_output=True).returncode == 0:
            return subprocess.call([*unshare, sys.executable, __file__, _INSIDE, *command])
    print("No network namespace is available here, so this runs without one.", file=sys.stderr)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
