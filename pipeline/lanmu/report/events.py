"""The words for a problem that stopped a command, and for a task that is under way."""

import errno

from lanmu.base.messages import later, tr

_NO_ROOM = later("{path}: there is no space left. Free some space and run again; earlier results are whole.")
_SYSTEM_ERRORS = {
    errno.ENOSPC: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EACCES: later(
        "{path}: permission is denied. Close it if another program, such as Excel, has it open, or "
        "check its permissions."
    ),
    errno.ENOENT: later("{path}: no such file or folder. Check the path."),
    errno.EISDIR: later("{path}: this is a folder. Name a file."),
    errno.ENOTDIR: later("{path}: a part of this path is a file, and not a folder. Check the path."),
    errno.EEXIST: later("{path}: a file is in the way here. Check the path."),
    errno.ENAMETOOLONG: later("{path}: the name is too long. Give a shorter one."),
    errno.EROFS: later("{path}: this disk is read-only. Name a place elsewhere."),
}
TASKS = {
    "tagging": (later("Tagging"), later("documents")),
    "classifying": (later("Classifying"), later("documents")),
    "encoding": (later("Encoding"), later("texts")),
    "comparing": (later("Comparing"), later("rounds")),
    "auditing": (later("Auditing"), later("rounds")),
}


def describe(problem: Exception) -> str:
    if isinstance(problem, MemoryError):
        return tr("Out of memory. Use fewer documents or categories, a higher --min-count, or --jobs 1.")
    if isinstance(problem, OSError):
        message = _SYSTEM_ERRORS.get(
            problem.errno or 0, later("{path}: the system reports an error ({cause}). Check the path.")
        )
        return tr(message, path=problem.filename or tr("Input or output"), cause=problem.strerror or problem)
    return str(problem)
