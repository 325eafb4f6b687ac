"""--rename: new names for categories. Those that get one name are merged."""

from collections.abc import Iterable

from lanmu.base.errors import LanmuError
from lanmu.base.messages import list_names
from lanmu.corpus.categories import category_key, display_name


class Renames:
    """Made from pairs such as "科技=IT". An old name may be in any spelling of its category."""

    def __init__(self, pairs: Iterable[str]) -> None:
        self.new_names: dict[str, str] = {}  # by the old name's key
        self.old_names: dict[str, str] = {}  # the same, as they were typed
        for pair in pairs:
            old, _, new = pair.partition("=")
            earlier = self.new_names.setdefault(category_key(old), new)
            self.old_names[category_key(old)] = old
            if category_key(earlier) != category_key(new):
                raise LanmuError(
                    "--rename: {old} would become both {earlier} and {new}. Give it one new name.",
                    old=old,
                    earlier=earlier,
                    new=new,
                )
        self._new_keys = set(map(category_key, self.new_names.values()))
        self._check_no_chain()

    def _check_no_chain(self) -> None:
        """In a=b,b=c, a may be meant to become b or c. A swap, as in a=b,b=a, has only one meaning."""
        for old_key, new in self.new_names.items():
            following = self.new_names.get(category_key(new), new)
            if category_key(following) not in (category_key(new), old_key):
                old = self.old_names[old_key]
                raise LanmuError(
                    "--rename: {old} becomes {new}, which itself becomes {following}. Give each category "
                    "its final name, as in {old}={following}.",
                    old=old,
                    new=new,
                    following=following,
                )

    def apply(self, label: str) -> str:
        """The category of a document that has this label in its corpus."""
        return self.new_names.get(category_key(label), label) if self.new_names else label

    def update(self, category: str) -> str:
        """The same for a name that the user chose from lanmu's own list, which may be a new name already."""
        return category if category_key(category) in self._new_keys else self.apply(category)

    def check_exist(self, labels: Iterable[str]) -> None:
        present = {category_key(label): display_name(label) for label in labels}
        if missing := [old for key, old in self.old_names.items() if key not in present]:
            raise LanmuError(
                "--rename: the corpus has no {missing}. Choose from {names}, or give --rename none.",
                missing=list_names(missing),
                names=list_names(present.values(), 20),
            )
