"""Text that is already tagged `word/pos`, by ICTCLAS, People's Daily or `--export`."""

import re

# People's Daily brackets a phrase: [中央/n 电视台/n]nt
_TOKEN = re.compile(r"\[?(.+)/([A-Za-z][A-Za-z0-9_]*)(?:\][a-z]+)?")
_USUAL_TAG = re.compile(r"[a-z]{1,2}\d?|eng|nr[tfj]|nrfg|n_new\w*", re.IGNORECASE)
_ONE_WORD = re.compile(r"[\w.+#&]+/(eng|[mx]|nz)|[\u4e00-\u9fd5]{1,7}/\w+|\W/\w+")
_SPACE = "/x"  # What is left of a space that jieba tagged.
_HEAD = 400


def is_tagged(text: str) -> bool:
    """True of "他/r 买/v 书/N", and false of "TCP/IP 协议" and "支持USB/C"."""
    head = text[:_HEAD]
    if "/" not in head:
        return False
    tokens = [token for token in head.split() if token != _SPACE]
    if len(text) > _HEAD:
        tokens = tokens[:-1]  # The last may be cut short.
    if len(tokens) == 1 and not _ONE_WORD.fullmatch(tokens[0]):
        return False
    tags = [match[2] for match in map(_TOKEN.fullmatch, tokens) if match]
    usual = sum(1 for tag in tags if _USUAL_TAG.fullmatch(tag))
    return len(tags) >= 0.8 * len(tokens) and usual >= max(1, len(tokens) / 2)


def split(token: str) -> tuple[str, str]:
    """split("书/N") == ("书", "n")"""
    match = _TOKEN.fullmatch(token)
    return (match[1], match[2].lower()) if match else (" " if token == _SPACE else token, "x")
