"""An audit for the terminal, the most useful finding first."""

from lanmu.base.messages import list_names
from lanmu.evaluate.audit import THIN, Audit
from lanmu.report.layout import percent, safe, shortened, table
from lanmu.report.terminal import passages_text
from lanmu.report.wording import category_name

LABELS_SHOWN, GROUPS_SHOWN, PAIRS_SHOWN, PASSAGES_SHOWN = 15, 5, 10, 5


def audit_text(audit: Audit, top: int | None) -> str:
    blocks = [
        _labels(audit, top or LABELS_SHOWN),
        _lines(_reprints(audit)),
        passages_text(audit.boilerplate[:PASSAGES_SHOWN]),
        _lines(_pairs(audit)),
        _lines(_sizes(audit)),
    ]
    return "\n\n".join(filter(None, blocks))


def _lines(lines: list[str]) -> str:
    return "\n".join(map(safe, lines))


def _labels(audit: Audit, limit: int) -> str:
    summary = (
        f"Labels that are probably wrong: {audit.probably_wrong:,} of {audit.documents:,}.\n"
        f"Each was judged by {audit.model}, trained without that document and its reprints. "
        f"It agrees with {percent(audit.accuracy)} of the labels."
    )
    rows = [
        [
            shortened(one.id, 40),
            category_name(one.category),
            category_name(one.suggested),
            percent(one.confidence, 0),
            shortened(" ".join(one.words[:4]), 30),
        ]
        for one in audit.labels[:limit]
    ]
    head = ["Document", "Category", "Suggested", "Confidence", "Words behind it"]
    return f"{summary}\n\n{table([head, None, *rows], left=(0, 1, 2, 4))}" if rows else summary


def _reprints(audit: Audit) -> list[str]:
    if not audit.reprints:
        return []
    shown = audit.reprints[: min(audit.disputed_reprints or GROUPS_SHOWN, GROUPS_SHOWN)]
    return [
        f"Groups of copies and reprints: {len(audit.reprints):,}. Under different labels: "
        f"{audit.disputed_reprints:,}.",
        *(f"  {list_names((shortened(name, 40) for name in group), 4)}" for group in shown),
    ]


def _pairs(audit: Audit) -> list[str]:
    lines = []
    if audit.similar_names:
        lines.append("Categories whose names nearly match:")
        lines += [
            f"  {category_name(first)}, {category_name(second)}"
            for first, second in audit.similar_names[:PAIRS_SHOWN]
        ]
    if audit.confused:
        lines.append("Categories that the model can hardly tell apart:")
        lines += [
            f"  {percent(pair.share, 0)} of {category_name(pair.category)} is taken for "
            f"{category_name(pair.taken_for)}."
            for pair in audit.confused[:PAIRS_SHOWN]
        ]
    return lines


def _sizes(audit: Audit) -> list[str]:
    lines = []
    if audit.thin_categories:
        names = list_names(
            (f"{category_name(name)} {size}" for name, size in audit.thin_categories.items()), 12
        )
        lines.append(f"Categories with fewer than {THIN} different texts: {names}")
    if audit.empty:
        lines.append(f"Empty documents: {len(audit.empty):,} ({list_names(audit.empty, 3)})")
    if audit.short:
        lines.append(f"Very short documents: {len(audit.short):,} ({list_names(audit.short, 3)})")
    return lines
