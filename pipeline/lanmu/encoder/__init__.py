"""A pretrained encoder, which turns a text into a vector.

It needs the extra `bert`. Start at `encoder.py`.
"""
