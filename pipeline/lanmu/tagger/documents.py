"""From a document's bytes or raw text to its tagged words. Training and prediction both go this way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lanmu.base.cleaning import clean, simplify
from lanmu.base.decoding import check_length, decode
from lanmu.base.messages import LanmuError
from lanmu.base.strings import Strings, running_total, to_codes, to_text
from lanmu.corpus.document import Content
from lanmu.tagger.batch import Flaw, TaggedBatch
from lanmu.tagger.characters import judge
from lanmu.tagger.pretagged import is_tagged
from lanmu.tagger.tagger import get_tagger
from lanmu.tagger.user_words import UserDictionary, UserWord, load_user_words
from lanmu.tagger.web_pages import article_text, is_html


@dataclass(frozen=True)
class Preparation:
    """How documents become words. A model keeps this, and prepares new text in the same way."""

    user_words: tuple[UserWord, ...] = ()
    simplifies: bool = True
    reads_html: bool = True

    @classmethod
    def of(cls, user_dict: UserDictionary, simplifies: bool) -> "Preparation":
        return cls(load_user_words(user_dict, simplify=simplifies), simplifies)


def tag_contents(contents: Sequence[Content], encoding: str | None, preparation: Preparation) -> TaggedBatch:
    """Decode the documents that are files, and tag all. A damaged file becomes an empty document."""
    texts = [decode(item.body, encoding) if isinstance(item.body, bytes) else item.body for item in contents]
    for content, text in zip(contents, texts, strict=True):
        check_length(content.id, text or "")
    batch = tag_documents([text or "" for text in texts], preparation)
    if encoding:
        has_replacements = np.array(["\ufffd" in (text or "") for text in texts], bool)
        batch.flaws[has_replacements & (batch.flaws == Flaw.NONE)] = Flaw.GARBLED
    batch.flaws[np.array([text is None for text in texts], bool)] = Flaw.DAMAGED
    return batch


def tag_documents(texts: Sequence[str], preparation: Preparation) -> TaggedBatch:
    """Take the text out of web pages, clean it, convert it to Simplified Chinese and tag it."""
    is_web_page = [preparation.reads_html and is_html(text) for text in texts]
    texts = [
        article_text(text) if is_page else text for text, is_page in zip(texts, is_web_page, strict=True)
    ]
    is_pretagged = np.array([is_tagged(text) for text in texts], bool)
    cleaned = clean(texts)
    verdicts = judge(cleaned)
    cleaned = _emptied(cleaned, verdicts.is_gibberish)
    is_converted = verdicts.is_traditional & preparation.simplifies

    batch = get_tagger(preparation.user_words).tag(_simplified(cleaned, is_converted), is_pretagged)
    batch.is_web_page[:] = is_web_page
    batch.flaws[verdicts.is_gibberish] = Flaw.GIBBERISH
    if is_converted.any():
        originals = _emptied(cleaned, ~is_converted)
        batch.original_letters, batch.original_starts = originals.codes, originals.starts
    return batch


def _emptied(texts: Strings, is_dropped: np.ndarray) -> Strings:
    if not is_dropped.any():
        return texts
    kept = texts.take(np.flatnonzero(~is_dropped))
    return Strings(kept.codes, running_total(np.diff(texts.starts) * ~is_dropped))


def _simplified(texts: Strings, is_converted: np.ndarray) -> Strings:
    if not is_converted.any():
        return texts
    codes = texts.codes.copy()
    for index in np.flatnonzero(is_converted):
        span = slice(texts.starts[index], texts.starts[index + 1])
        codes[span] = to_codes(simplify(to_text(codes[span])))
    return Strings(codes, texts.starts)


def check_mostly_words(where: str, flaws: np.ndarray) -> None:
    """Raise an error if most of these documents were decoded wrongly. A few are only left out and named."""
    is_gibberish = flaws == Flaw.GIBBERISH
    if is_gibberish.any() and 2 * (is_gibberish | (flaws == Flaw.DAMAGED)).sum() > len(flaws):
        raise LanmuError(
            "{where}: the text is hardly made of words, so it is probably in another encoding. Give "
            "--encoding big5 for Traditional Chinese from Taiwan or Hong Kong, or else try --encoding "
            "gb18030 or utf-8. If the file looks garbled in an editor too, fetch it again.",
            where=where,
        )
