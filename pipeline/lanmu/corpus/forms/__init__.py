"""A module for each form of corpus, and `file_groups.py` for several. `corpus/readers.py` lists them."""
