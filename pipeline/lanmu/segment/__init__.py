"""Stage 1: read the corpus, tag it and split it. Start at `stage.py`."""
