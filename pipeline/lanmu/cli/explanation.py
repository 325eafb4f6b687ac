"""An explanation as a table for the terminal."""

from lanmu.base.messages import counted
from lanmu.report.layout import percent, safe, table
from lanmu.report.wording import category_name
from lanmu.train.explain import Explanation


def explanation_text(explanation: Explanation, top: int) -> str:
    if explanation.confidence is None:
        return "No category: the text has no word that the model knows."
    winner, runner_up = category_name(explanation.category), category_name(explanation.runner_up)
    parts = {word: (first, second) for word, first, second in explanation.words}
    for_winner = [word for word, (first, second) in parts.items() if first > second][:top]
    for_runner_up = [word for word, (first, second) in reversed(parts.items()) if first < second][:top]
    rest = [own for word, own in parts.items() if word not in for_winner + for_runner_up]
    places = 3 if max(map(abs, explanation.scores)) > 0.1 else 6  # Some models' scores are tiny.

    def row(label: str, first: float, second: float) -> list[str]:
        return [label, f"{first:.{places}f}", f"{second:.{places}f}", f"{first - second:+.{places}f}"]

    rows: list[list[str] | None] = [["", winner, runner_up, "Difference"]]
    for name, words in ((winner, for_winner), (runner_up, for_runner_up)):
        if words:
            rows += [
                None,
                [f"Towards {name}", "", "", ""],
                *(row(f"  {word}", *parts[word]) for word in words),
            ]
    rows.append(None)
    if rest:
        rows.append(row(counted(len(rest), "other word", "other words"), *map(sum, zip(*rest, strict=True))))
    rows += [row("Bias", *explanation.bias), row("Score", *explanation.scores)]
    verdict = f"{safe(winner)}, {percent(explanation.confidence)} sure. The runner-up is {safe(runner_up)}."
    return f"{verdict}\n\n{table(rows)}"
