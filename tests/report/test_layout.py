from pathlib import Path

from support import FRAME, csv_rows, write


def test_users_text_stays_text(lanmu):
    odd = {"it": "=1+1", "auto": "\x1b[2J", "money": "@a\nb"}
    frame = FRAME.replace(odd).assign(id=[f"=cmd{n}\x1b[0m" for n in range(60)])
    write("news.csv", frame.to_csv(index=False))
    shown = (
        lanmu("run", "news.csv").both
        + lanmu("predict", "news.csv").both
        + lanmu("predict", "news.csv", "--csv").out
    )
    assert "\x1b" not in shown + Path("work/report.txt").read_text("utf-8")
    assert "\\x1b[2J" in shown
    cells = [cell for row in csv_rows("work/predictions.csv") for cell in row.values()]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert Path("work/predictions.csv").read_bytes().startswith(b"\xef\xbb\xbf")
