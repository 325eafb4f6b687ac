"""One module for each form of corpus. `corpus/readers.py` lists them in order."""
