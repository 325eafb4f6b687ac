"""Invented articles, whose subject, credits and reprints a test controls."""

import random
from importlib.resources import files

CATEGORIES = ("a", "b", "c")


def _words():
    """Two-character nouns from the tagger's own dictionary, in a fixed order."""
    entries = (line.split() for line in (files("jieba") / "dict.txt").read_text("utf-8").splitlines())
    return sorted(word for word, count, tag in entries if tag == "n" and len(word) == 2 and int(count) > 300)


WORDS = _words()


def body(category, seed, words=200, on_subject=0.15):
    """Sentences of common words, with some from the category's own."""
    chance, start = random.Random(f"{category} {seed}"), 1000 + 150 * CATEGORIES.index(category)
    pools = WORDS[:1000], WORDS[start : start + 150]
    chosen = [chance.choice(pools[chance.random() < on_subject]) for _ in range(words)]
    return "".join(word + "。" * (place % 10 == 9) for place, word in enumerate(chosen))


def articles(each, start=1, credit="", **options):
    """(category, number, text). `credit` may have {c} for the category's editor, and {n} for the number."""
    editors = dict(zip(CATEGORIES, ("甲组", "乙部", "丙室"), strict=True))
    return [
        (category, number, body(category, number, **options) + credit.format(c=editors[category], n=number))
        for category in CATEGORIES
        for number in range(start, start + each)
    ]


def reprint(text, seed):
    """The text with a new lead in place of its first tenth, and a new credit line."""
    return f"{body('a', f'lead {seed}', words=10)}{text[len(text) // 10 :]}（转载第{seed}号）"
