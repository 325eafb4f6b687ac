"""An audit for the terminal, the most useful finding first."""

from lanmu.base.messages import list_names, tr
from lanmu.report.layout import percent, safe, shortened, table
from lanmu.report.terminal import passages_text
from lanmu.report.wording import category_name
from lanmu.tools.audit.audit import THIN, Audit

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
    summary = tr(
        "Labels that are probably wrong: {probably_wrong:,} of {documents:,}.\nEach was judged by "
        "{model}, trained without that document and its reprints. It agrees with {accuracy} of the "
        "labels.",
        probably_wrong=audit.probably_wrong,
        documents=audit.documents,
        model=audit.model,
        accuracy=percent(audit.accuracy),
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
    head = [tr("Document"), tr("Category"), tr("Suggested"), tr("Confidence"), tr("Words behind it")]
    return f"{summary}\n\n{table([head, None, *rows], left=(0, 1, 2, 4))}" if rows else summary


def _reprints(audit: Audit) -> list[str]:
    if not audit.reprints:
        return []
    shown = audit.reprints[: min(audit.disputed_reprints or GROUPS_SHOWN, GROUPS_SHOWN)]
    return [
        tr(
            "Groups of copies and reprints: {count:,}. Under different labels: {disputed_reprints:,}.",
            count=len(audit.reprints),
            disputed_reprints=audit.disputed_reprints,
        ),
        *(f"  {list_names((shortened(name, 40) for name in group), 4)}" for group in shown),
    ]


def _pairs(audit: Audit) -> list[str]:
    lines = []
    if audit.similar_names:
        lines.append(tr("Categories whose names nearly match:"))
        lines += [
            f"  {category_name(first)}, {category_name(second)}"
            for first, second in audit.similar_names[:PAIRS_SHOWN]
        ]
    if audit.confused:
        lines.append(tr("Categories that the model can hardly tell apart:"))
        lines += [
            "  "
            + tr(
                "{share} of {category} is taken for {taken_for}.",
                share=percent(pair.share, 0),
                category=category_name(pair.category),
                taken_for=category_name(pair.taken_for),
            )
            for pair in audit.confused[:PAIRS_SHOWN]
        ]
    return lines


def _sizes(audit: Audit) -> list[str]:
    lines = []
    if audit.thin_categories:
        names = list_names(
            (f"{category_name(name)} {size}" for name, size in audit.thin_categories.items()), 12
        )
        lines.append(tr("Categories with fewer than {thin} different texts: {names}", thin=THIN, names=names))
    if audit.empty:
        lines.append(
            tr(
                "Empty documents: {count:,} ({empty})",
                count=len(audit.empty),
                empty=list_names(audit.empty, 3),
            )
        )
    if audit.short:
        lines.append(
            tr(
                "Very short documents: {count:,} ({short})",
                count=len(audit.short),
                short=list_names(audit.short, 3),
            )
        )
    return lines
