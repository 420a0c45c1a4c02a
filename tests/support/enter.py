"""python enter.py PID COMMAND...    Runs a command in that process's sandbox.

nsenter cannot: bubblewrap has two user namespaces, and the outer one owns the others.
"""

import fcntl
import os
import sys

NS_GET_USERNS = 0xB701
pid, *command = sys.argv[1:]
user, *others = (os.open(f"/proc/{pid}/ns/{name}", os.O_RDONLY) for name in ("user", "mnt", "net", "ipc", "uts", "pid"))
for namespace in (fcntl.ioctl(others[0], NS_GET_USERNS), *others, user):
    os.setns(namespace)
sys.exit(os.spawnvp(os.P_WAIT, command[0], command))
