"""Stage 3: train the models. Start at `stage.py`; `models.py` lists them."""
