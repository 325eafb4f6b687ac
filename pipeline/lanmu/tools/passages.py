"""Recurring passages that give a category away, such as bylines and disclaimers.

A passage is a sentence, a line or a bracketed note near an article's start or end. Numbers count as alike,
so that a dated credit line is one passage.
"""

from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Columns
from lanmu.base.strings import key_powers, owners, running_total, spans, to_codes
from lanmu.base.workers import Workers
from lanmu.corpus.split import shuffled
from lanmu.segment.store import DocumentSet, ShardSlice
from lanmu.tagger.batch import TaggedBatch

MIN_ARTICLES, MIN_PURITY = 8, 0.8  # It is in this many different articles, with this share in one category.
MIN_LIFT = 4  # It is this many times as common in that category as outside it.
SEGMENTED_SHARE = 0.3  # With this share of spaces among its tokens, a text has one after every word.
MIN_TOKENS, MIN_CHARACTERS = 2, 4
MIN_ARTICLE_LENGTH = 60
OPENING_TOKENS, ENDING_TOKENS = 40, 100
MAX_ARTICLES, MAX_PASSAGES = 20_000, 30
_BREAKS, _DIGITS = to_codes("。！？!?（）()【】[]|"), to_codes("0123456789０１２３４５６７８９")


@dataclass(frozen=True)
class Passage:
    """A passage that recurs in training articles, nearly all of one category."""

    text: str
    documents: int
    category: str


@dataclass(frozen=True)
class _Uses(Columns):
    """A row for each time that an article has a passage."""

    keys: np.ndarray
    articles: np.ndarray  # positions in the `DocumentSet`
    begins: np.ndarray  # in its shard's tokens
    ends: np.ndarray


def recurring_passages(documents: DocumentSet, categories: list[str], workers: Workers) -> list[Passage]:
    """The commonest first."""
    articles = _different_articles(documents)
    if len(articles) < MIN_ARTICLES:
        return []
    uses = _Uses.join(list(workers.map(_find_uses, articles.slices())))

    sizes = np.bincount(articles.labels)
    found: list[tuple[np.ndarray, int]] = []  # each passage's uses, and its category
    for own in _recurring(uses):
        label = _category_given_away(articles.labels[uses.articles[own]], sizes)
        if label is not None and not any(_go_together(uses, own, other) for other, _ in found):
            found.append((own, label))
        if len(found) == MAX_PASSAGES:
            break
    return [Passage(_text(articles, uses, own[0]), len(own), categories[label]) for own, label in found]


def _category_given_away(labels: np.ndarray, sizes: np.ndarray) -> int | None:
    """`labels` are of the articles that have a passage. A category may have most of them only by its size."""
    label = int(np.bincount(labels).argmax())
    inside, outside = (labels == label).sum(), (labels != label).sum()
    rate_inside, rate_outside = inside / sizes[label], outside / max(sizes.sum() - sizes[label], 1)
    return label if inside >= MIN_PURITY * len(labels) and rate_inside >= MIN_LIFT * rate_outside else None


def _different_articles(documents: DocumentSet) -> DocumentSet:
    """One from each group of reprints, in shuffled order."""
    articles = documents[documents.lengths >= MIN_ARTICLE_LENGTH]
    articles = articles[shuffled(articles.fingerprints, articles.labels)]
    _, firsts = np.unique(articles.groups, return_index=True)
    return articles[np.sort(firsts)[:MAX_ARTICLES]]


def _find_uses(part: ShardSlice) -> _Uses:
    batch = part.open()
    firsts, lasts = batch.token_starts[part.rows], batch.token_starts[part.rows + 1]
    # Each article has two windows. A short one has all of its tokens in the first.
    is_long = lasts - firsts > OPENING_TOKENS + ENDING_TOKENS
    window_begins = np.column_stack([firsts, np.where(is_long, lasts - ENDING_TOKENS, lasts)]).ravel()
    window_ends = np.column_stack([np.where(is_long, firsts + OPENING_TOKENS, lasts), lasts]).ravel()
    positions, window_starts = _without_word_spaces(batch, *spans(window_begins, window_ends))
    terms = batch.tokens[positions].astype(np.intp)

    is_inside = ~_are_breaks(batch, terms)
    continues = np.r_[False, is_inside[:-1] & is_inside[1:], False]
    continues[window_starts] = False
    begins = np.flatnonzero(is_inside & ~continues[:-1])
    ends = np.flatnonzero(is_inside & ~continues[1:]) + 1

    first_letters = batch.letters[batch.letter_starts[:-1]]
    is_number = np.isin(first_letters, _DIGITS)
    inside, starts = spans(begins, ends)
    terms, places = terms[inside], inside - np.repeat(begins, ends - begins)
    values = np.where(is_number, np.uint64(1), batch.keys)[terms]
    keys = np.add.reduceat(values * key_powers(OPENING_TOKENS + ENDING_TOKENS + 1)[1:][places], starts[:-1])
    characters = np.add.reduceat((np.diff(batch.letter_starts) * ~is_number)[terms], starts[:-1])

    kept = (ends - begins >= MIN_TOKENS) & (characters >= MIN_CHARACTERS)
    begins, ends = begins[kept], ends[kept]
    windows = owners(begins, window_starts)
    return _Uses(keys[kept], part.positions[windows // 2], positions[begins], positions[ends - 1] + 1)


def _without_word_spaces(
    batch: TaggedBatch, positions: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same windows, without the spaces of any Chinese text that was segmented or tagged already."""
    last_letters = batch.letters[batch.letter_starts[1:] - 1][batch.tokens[positions]]
    is_word_space = np.r_[False, (last_letters[1:] == ord(" ")) & (last_letters[:-1] >= 128)]
    sizes, spaces = np.diff(starts), np.diff(running_total(is_word_space)[starts])
    is_kept = ~(is_word_space & np.repeat(spaces > SEGMENTED_SHARE * sizes, sizes))
    return positions[is_kept], running_total(is_kept)[starts]


def _are_breaks(batch: TaggedBatch, terms: np.ndarray) -> np.ndarray:
    """White space ends a passage too, but for a plain space after Latin letters, digits or a colon."""
    first_letters = batch.letters[batch.letter_starts[:-1]]
    last_letters = batch.letters[batch.letter_starts[1:] - 1]
    is_break = (np.isin(first_letters, _BREAKS) | (batch.keys == 0))[terms]
    runs_on = (batch.keys != 0) & ((last_letters < 128) | (last_letters == ord("：")))
    is_break[1:] &= ~((last_letters == ord(" "))[terms[1:]] & runs_on[terms[:-1]])
    return is_break


def _recurring(uses: _Uses) -> list[np.ndarray]:
    """For each passage that is in enough articles, its first use in each.

    The commonest and longest come first.
    """
    _, passage_of_use, counts = np.unique(uses.keys, return_inverse=True, return_counts=True)
    common = np.flatnonzero(counts[passage_of_use] >= MIN_ARTICLES)
    _, firsts = np.unique(passage_of_use[common] * MAX_ARTICLES + uses.articles[common], return_index=True)
    common = common[firsts]
    passages = np.split(common, np.flatnonzero(np.diff(passage_of_use[common])) + 1)
    return sorted(
        (own for own in passages if len(own) >= MIN_ARTICLES),
        key=lambda own: (-len(own), uses.begins[own[0]] - uses.ends[own[0]]),
    )


def _go_together(uses: _Uses, own: np.ndarray, other: np.ndarray) -> bool:
    """A disclaimer of several sentences is listed once, by one of them."""
    return len(own) >= 0.9 * len(other) and np.isin(uses.articles[own], uses.articles[other]).mean() >= 0.9


def _text(articles: DocumentSet, uses: _Uses, use: int) -> str:
    batch = next(articles[uses.articles[[use]]].slices()).open()
    terms = batch.tokens[uses.begins[use] : uses.ends[use]].astype(np.intp)
    return "".join(batch.terms.take(terms).tolist()).strip()
