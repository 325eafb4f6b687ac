"""Text that is already tagged `word/pos`, by ICTCLAS, People's Daily or `--export`."""

import re

# People's Daily brackets a phrase: [中央/n 电视台/n]nt
_TOKEN = re.compile(r"\[?(.+)/([A-Za-z][A-Za-z0-9_]*)(?:\][a-z]+)?")
_USUAL_TAG = re.compile(r"[a-z]{1,2}\d?|eng|nr[tfj]|nrfg|n_new\w*", re.IGNORECASE)
_ONE_WORD = re.compile(r"[\w.+#&]+/(eng|[mx]|nz)|[\u4e00-\u9fd5]{1,7}/\w+|\W/\w+")
# 180km/h, 3元/kg and Mb/s
_UNIT = re.compile(
    r".*[A-Za-z元米里吨克斤升次转度瓦人件个台辆²³]/([adghlst]|k[gmw]|m[glms23]|cm|hr|wh)", re.IGNORECASE
)
_CLAUSE = re.compile(r".*[\u4e00-\u9fd5][，。：；！？、].*/")
_ENGLISH_PAIR = re.compile(r"[A-Za-z]+/(?!eng|x|n[a-z]?\b)[A-Za-z]+")  # TCP/IP, and/or
_SPACE = "/x"  # This is what is left of a space that jieba tagged.
_HEAD, _FEW_TOKENS = 400, 6


def is_tagged(text: str) -> bool:
    """True of "他/r 买/v 书/N", and false of "TCP/IP 协议" and "180km/h 160Wh/kg"."""
    head = text[:_HEAD]
    if "/" not in head:
        return False
    tokens = [token for token in head.split() if token != _SPACE]
    if len(text) > _HEAD:
        tokens = tokens[:-1]  # The last may be cut short.
    if len(tokens) == 1 and not _ONE_WORD.fullmatch(tokens[0]):
        return False
    matches = [match for match in map(_TOKEN.fullmatch, tokens) if match]
    if len(matches) < 0.8 * len(tokens):
        return False
    evident = sum(_is_plainly_tagged(match, len(tokens)) for match in matches)
    return evident > len(tokens) / 2


def _is_plainly_tagged(match: re.Match[str], token_count: int) -> bool:
    token, tag = match[0], match[2]
    if _UNIT.fullmatch(token) or _CLAUSE.match(token):
        return False
    if token_count < _FEW_TOKENS and _ENGLISH_PAIR.fullmatch(token):
        return False
    return bool(_USUAL_TAG.fullmatch(tag))


def split_token(token: str) -> tuple[str, str]:
    """split_token("书/N") == ("书", "n")"""
    match = _TOKEN.fullmatch(token)
    return (match[1], match[2].lower()) if match else (" " if token == _SPACE else token, "x")
