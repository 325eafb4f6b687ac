"""An explanation as a table for the terminal."""

from lanmu.base.language import tr, trn
from lanmu.report.layout import percent, safe, shortened, table
from lanmu.report.wording import category_name
from lanmu.train.explain import Explanation


def explanation_text(explanation: Explanation, top: int) -> str:
    if explanation.confidence is None:
        return tr("No category: the text has no word that the model knows.")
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
    verdict = tr(
        "{winner}, {confidence} sure. The runner-up is {runner_up}.",
        winner=safe(winner),
        confidence=percent(explanation.confidence),
        runner_up=safe(runner_up),
    )
    return "\n\n".join([verdict, table(rows), *_about_encoder(explanation)])


def _about_encoder(explanation: Explanation) -> list[str]:
    if not explanation.encoder:
        return []
    note = tr(
        "The encoder reads the start of the text as a whole, so its part cannot be divided among the words."
    )
    if not explanation.neighbours:
        return [
            note,
            tr("The nearest training documents are shown only for an up-to-date model of a work folder."),
        ]
    rows = [
        [shortened(one.id, 40), category_name(one.category), f"{one.similarity:.2f}", one.opening]
        for one in explanation.neighbours
    ]
    return [
        note,
        table(
            [[tr("Nearest training documents"), tr("Category"), tr("Similarity"), tr("Start")], None, *rows],
            left=(0, 1, 3),
        ),
    ]
