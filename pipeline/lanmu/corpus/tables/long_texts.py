"""Keeping a large workbook's articles on disk.

calamine holds every string of a workbook twice, and Python would hold a third copy. So it is given a copy of
the workbook in which a short mark stands for each long text. The texts are fetched as their rows are read.
Without this, `predict` on 50,000 articles is a sixth faster, but takes 600 MB instead of 390 MB.
"""

import io
import os
import re
import zipfile
from typing import IO
from xml.etree import ElementTree

from lanmu.base.messages import LanmuError
from lanmu.corpus.tables.xlsx_package import blocks_ending_in
from lanmu.corpus.unpacking import Spool

_LONG_TEXT = re.compile(rb"(<(?:\w+:)?t(?:\s[^<>]*)?(?<!/)>)([^<]{150,})(?=</)")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")  # as Excel writes a control character


class LongTexts:
    def __init__(self, name: str, spool: Spool) -> None:
        self.name, self.spool = name, spool
        self.tag = os.urandom(4).hex()  # No cell can pass for a mark.
        self.mark = re.compile(rf"\[{self.tag} (\d+) (\d+)\]")

    def copy_without_them(self, package: zipfile.ZipFile) -> IO[bytes]:
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for name in dict.fromkeys(package.namelist()):
                if name.lower().endswith((".xml", ".rels")):  # Pictures are not needed.
                    with package.open(name) as old, copy.open(name, "w", force_zip64=True) as new:
                        new.writelines(
                            _LONG_TEXT.sub(self._set_aside, block) for block in blocks_ending_in(b"</", old)
                        )
        file.seek(0)
        return file

    def _set_aside(self, match: re.Match[bytes]) -> bytes:
        span = self.spool.add(io.BytesIO(match[2]), len(match[2]))
        assert span
        return match[1] + f"[{self.tag} {span.start} {span.size}]".encode()

    def length(self, cell: str) -> int:
        """About how many characters a cell has with its texts put back. A Chinese one takes three bytes."""
        return len(cell) + sum(int(size) // 3 for _, size in self.mark.findall(cell))

    def put_back(self, cell: str) -> str:
        return self.mark.sub(self._fetch, cell) if self.tag in cell else cell

    def _fetch(self, mark: re.Match[str]) -> str:
        try:
            text = ElementTree.fromstring(b"<t>%b</t>" % self.spool.read(int(mark[1]), int(mark[2]))).text
        except ElementTree.ParseError:
            raise LanmuError(
                "{name}: a cell's text is damaged. Open it in Excel and save it again.", name=self.name
            ) from None
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text or "")
