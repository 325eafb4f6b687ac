"""What the stages have to say while they work, as facts, and a helper for wording it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from lanmu.base.language import tr

MAX_NAMED = 100


@dataclass(frozen=True)
class Note:
    """Something that the user should be told. `report/wording.py` has a sentence for each `kind`.

    The sentence takes its details from the other fields. `names` may be only the first of `count` things.
    """

    kind: str
    subject: str = ""
    names: list[str] = field(default_factory=list)
    count: int = 0
    command: str = ""  # that the user may run next

    @classmethod
    def listing(cls, kind: str, names: Iterable[str], subject: str = "") -> "Note":
        every_name = list(names)
        return cls(kind, subject, every_name[:MAX_NAMED], len(every_name))


@dataclass(frozen=True)
class Progress:
    """How far a long task has come. `total` is None while it is unknown."""

    task: str
    done: int
    total: int | None


OnProgress = Callable[[Progress], None]


def list_names(items: Iterable[object], limit: int = 5, total: int | None = None) -> str:
    """list_names("abcd", 2) == "a, b and 2 more". `total` counts items that are not among those given."""
    names = [str(item) for item in items]
    shown = ", ".join(names[:limit])
    hidden = (total or len(names)) - len(names[:limit])
    return tr("{names} and {count:,} more", names=shown, count=hidden) if hidden else shown
