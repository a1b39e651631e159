"""Run a change in a forked process, which is killed or finds the disk full at a chosen step."""

import errno
import gc
import os
import signal
import sys
import traceback
from dataclasses import dataclass

DONE, REFUSED, CRASHED, KILLED = 0, 2, 1, -signal.SIGKILL


@dataclass
class Attempt:
    outcome: int
    steps: list[str]  # what it did to the home folder, such as "os.rename"


class _Disk:
    """Notes each step in a home folder. From the step numbered `at`, the fault strikes."""

    def __init__(self, home, log, fault, at):
        self.home, self.log, self.fault, self.at = str(home), log, fault, at
        self.count = 0

    def audit(self, event, arguments):
        creates = event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)
        moves = event in ("os.rename", "os.remove", "os.rmdir")
        if (creates or moves) and str(arguments[0]).startswith(self.home):
            self.step(event, needs_space=creates and not os.path.lexists(arguments[0]))

    def fsync(self, _descriptor):
        self.step("fsync", needs_space=True)

    def step(self, event, *, needs_space):
        os.write(self.log, f"{event}\n".encode())
        self.count += 1
        if self.fault == "kill" and self.count > self.at:
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "full disk" and self.count > self.at and needs_space:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def attempt(change, home, fault=None, at=0):
    """`change` returns whether its user was told that it worked."""
    reading, log = os.pipe()
    if (child := os.fork()) == 0:
        gc.disable()  # a collection would copy every page that the parent has
        outcome = CRASHED
        try:
            os.environ["GLUEBOARD_HOME"] = str(home)
            disk = _Disk(home, log, fault, at)
            os.fsync = disk.fsync
            sys.addaudithook(disk.audit)
            outcome = DONE if change() else REFUSED
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(outcome)
    os.close(log)
    with os.fdopen(reading) as pipe:
        steps = pipe.read().split()
    return Attempt(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), steps)
