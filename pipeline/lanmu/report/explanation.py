"""An explanation as a sentence and tables."""

from lanmu.base.messages import tr, trn
from lanmu.report.layout import percent, safe, shortened, table
from lanmu.report.wording import category_name
from lanmu.tools.explain import Explanation


def explanation_text(explanation: Explanation, top: int) -> str:
    if explanation.confidence is None:
        return verdict_text(explanation)
    blocks = [verdict_text(explanation), table(score_rows(explanation, top)), *encoder_notes(explanation)]
    if rows := neighbour_rows(explanation):
        blocks.append(table([rows[0], None, *rows[1:]], left=(0, 1, 3)))
    return "\n\n".join(blocks)


def score_rows(explanation: Explanation, top: int) -> list[list[str] | None]:
    """The `top` words on each side, and the rest of the two scores. None stands for a rule."""
    winner, runner_up = category_name(explanation.category), category_name(explanation.runner_up)
    parts = {word: (first, second) for word, first, second in explanation.words}
    for_winner = [word for word, (first, second) in parts.items() if first > second][:top]
    for_runner_up = [word for word, (first, second) in reversed(parts.items()) if first < second][:top]
    rest = [own for word, own in parts.items() if word not in for_winner + for_runner_up]
    places = 3 if max(map(abs, explanation.scores)) > 0.1 else 6  # Some models' scores are tiny.

    def row(label: str, first: float, second: float) -> list[str]:
        return [label, f"{first:.{places}f}", f"{second:.{places}f}", f"{first - second:+.{places}f}"]

    rows: list[list[str] | None] = [["", winner, runner_up, tr("Difference")]]
    for name, words in ((winner, for_winner), (runner_up, for_runner_up)):
        if words:
            rows += [
                None,
                [tr("Towards {name}", name=name), "", "", ""],
                *(row(f"  {word}", *parts[word]) for word in words),
            ]
    rows.append(None)
    if rest:
        rows.append(
            row(
                trn("{count:,} other word", "{count:,} other words", len(rest)),
                *map(sum, zip(*rest, strict=True)),
            )
        )
    rows += [row(tr("Encoder"), *explanation.encoder)] if explanation.encoder else []
    rows += [row(tr("Bias"), *explanation.bias), row(tr("Score"), *explanation.scores)]
    return rows


def verdict_text(explanation: Explanation) -> str:
    if explanation.confidence is None:
        return tr("No category: the text has no word that the model knows.")
    winner, runner_up = safe(category_name(explanation.category)), safe(category_name(explanation.runner_up))
    return tr(
        "{winner}, {confidence} sure. The runner-up is {runner_up}.",
        winner=winner,
        confidence=percent(explanation.confidence),
        runner_up=runner_up,
    )


def encoder_notes(explanation: Explanation) -> list[str]:
    if not explanation.encoder:
        return []
    notes = [
        tr(
            "The encoder reads the start of the text as a whole, so its part cannot be divided "
            "among the words."
        )
    ]
    if not explanation.neighbours:
        notes.append(
            tr("The nearest training documents are shown only for an up-to-date model of a work folder.")
        )
    return notes


def neighbour_rows(explanation: Explanation) -> list[list[str]]:
    rows = [
        [shortened(one.id, 40), category_name(one.category), f"{one.similarity:.2f}", one.opening]
        for one in explanation.neighbours
    ]
    return (
        [[tr("Nearest training documents"), tr("Category"), tr("Similarity"), tr("Start")], *rows]
        if rows
        else []
    )
