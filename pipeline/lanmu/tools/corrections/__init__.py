"""--corrections: sheets that change a corpus's labels. Start at `correcting.py`."""
