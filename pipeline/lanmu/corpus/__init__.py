"""Reading a corpus in any form, and splitting it. Start at `readers.py`."""
