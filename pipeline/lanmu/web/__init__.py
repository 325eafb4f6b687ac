"""`lanmu serve`: the live report, and prediction over HTTP. Start at `server.py`."""
