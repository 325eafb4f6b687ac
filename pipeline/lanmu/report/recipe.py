"""What the page offers for running the same evaluation again, wherever and whenever."""

import base64
from dataclasses import dataclass, replace

from lanmu.base.digests import digest
from lanmu.base.paths import command_line
from lanmu.base.settings import Settings
from lanmu.tagger.user_words import UserWord


@dataclass(frozen=True)
class Download:
    name: str
    address: str  # a data: URL

    @classmethod
    def of(cls, stem: str, lines: list[str]) -> "Download":
        """The name follows from the lines, so that an earlier download is never taken for this one."""
        content = "".join(f"{line}\n" for line in lines).encode("utf-8-sig", "replace")
        return cls(
            f"{stem}-{digest(lines)[:6]}.txt", f"data:text/plain;base64,{base64.b64encode(content).decode()}"
        )


@dataclass(frozen=True)
class Recipe:
    files: list[Download]
    command: str


def build_recipe(settings: Settings, stop_lines: list[str], user_words: tuple[UserWord, ...]) -> Recipe:
    """The command names the corpus by its full path, so that it works in any folder."""
    files = [Download.of("stopwords", stop_lines)]
    if user_words:
        files.append(Download.of("user-dict", [" ".join(map(str, entry)) for entry in user_words]))
    settings = replace(settings, stopwords=(files[0].name,), user_dict=files[1].name if user_words else None)
    arguments = settings.arguments(always=("pos", "min_count", "models"), show_path=str)
    return Recipe(files, command_line(["lanmu", "run", *arguments]))
