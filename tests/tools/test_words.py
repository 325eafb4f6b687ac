from support import LIST, dictionary, write, write_folders


def test_a_stop_word_without_effect_is_explained(lanmu):
    lanmu("run")
    write(LIST, "表示\n医院\n今天下雨\n恐龙\n" + next(iter(rare_nouns(lanmu))))
    shown = lanmu("run").out
    assert "表示 is tagged v (verb" in shown
    assert "is too rare" in shown
    assert "splits it into 今天/t 下雨/v" in shown
    assert "恐龙 is not a word in any training document" in shown
    assert "dictionary: 表示" in shown
    assert "dictionary: 医院" not in shown


def rare_nouns(lanmu):
    lanmu("dictionary", "--work", "rare", "--min-count", "1")
    return [word for word, count in dictionary("rare").items() if count == 1]


def test_why_names_the_filter(lanmu):
    write(LIST, "医院")
    lanmu("dictionary")
    everything = list(dictionary())
    lanmu("dictionary", "--select", "df", "--max-words", "20")
    kept, unselected = next(iter(dictionary())), next(word for word in everything if word not in dictionary())
    expected = {kept: "kept", unselected: "selection", "医院": "stop_list", "表示": "tag_filter"}
    expected |= {rare_nouns(lanmu)[0]: "threshold", "今天下雨": "split", "恐龙": "absent"}
    found = lanmu.json("dictionary", *(part for word in expected for part in ("--why", word)))["why"]
    assert {fate["word"]: fate["cause"] for fate in found} == expected


def test_why_tells_a_word_that_only_test_documents_have(lanmu):
    held = write_folders("held", [("IT", 1, "恐龙"), ("体育", 1, "球队")])
    assert "only in test documents" in lanmu("dictionary", "--test", held, "--why", "恐龙/n").out
