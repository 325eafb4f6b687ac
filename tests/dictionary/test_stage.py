from collections import Counter

import lanmu as package
from support import dictionary, sample_documents, write


def test_english_points_to_pos(lanmu):
    words = {"1": "The River flows to the sea, 42 times.", "2": "A king rules the land: 7 years."}
    write("books.txt", "".join(f"{c}.{n}\n{text} Page {n}\n" for c, text in words.items() for n in range(9)))
    assert "--pos eng" in lanmu.error("run", "books.txt")
    assert lanmu.json("run", "--pos", "eng")["models"]["nb"]["accuracy"] == 1
    assert "river" in dictionary()
    assert all(word.isalpha() for word in dictionary())


def test_dictionary_holds_the_frequent_nouns_of_the_training_documents(lanmu):
    write("stop.txt", "医院")
    summary = lanmu.json("dictionary", "--test-ids", "1-8", "--stopwords", "stop.txt")
    pairs = [pair for _, number, text in sample_documents() if number > 8 for pair in package.tag(text)]
    nouns = Counter(word.lower() for word, tag in pairs if tag.startswith("n"))
    assert dictionary() == {word: count for word, count in nouns.items() if count >= 3 and word != "医院"}
    assert list(dictionary().values()) == sorted(dictionary().values(), reverse=True)
    assert summary["removed"] == {
        "tag_filter": len({word.lower() for word, _ in pairs if word.strip()}) - len(nouns),
        "threshold": sum(count < 3 for count in nouns.values()),
        "stop_list": 1,
        "selection": 0,
    }
