"""The models that read documents in their own way. Start at `svm.py` or `bert.py`."""
