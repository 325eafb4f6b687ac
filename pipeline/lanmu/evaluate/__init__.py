"""Stage 4: score the models on the test documents. Start at `stage.py`."""
