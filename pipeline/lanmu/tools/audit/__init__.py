"""`lanmu audit`: what is wrong with a corpus. Start at `audit.py`."""
