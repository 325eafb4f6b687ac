from lanmu.tagger.documents import Preparation, tag_documents


def test_fingerprints_ignore_space_case_and_tags():
    texts = ["NBA比赛开始", " nba 比\n赛开始", "nba/eng 比赛/vn 开始/v", "比赛开始NBA", " \n"]
    first, *others = tag_documents(texts, Preparation()).fingerprints.tolist()
    assert [other == first for other in others] == [True, True, False, False]
    assert others[-1] == 0
