"""Stage 2: choose the words that the models count. Start at `stage.py`."""
