"""The work folder: what is out of date, and running the stages. Start at `workspace.py`."""
