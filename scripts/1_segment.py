"""Stage 1: cut each document into words, and tag each word with its part of speech.

Reads     the corpus. Without one, it is the last corpus, and at first the bundled sample.
Computes  jieba's words and tags for each new document, and the split into training and test documents.
Writes    the tags and an index of the documents, in work/.lanmu/.

The steps are in `segment_corpus`, in pipeline/lanmu/segment/stage.py. The readers and the formula of the
split are in pipeline/lanmu/corpus/, and the tagger is in pipeline/lanmu/tagger/.
This script is the same as `lanmu segment`. Give it --help to see the options.
"""

from pathlib import Path

from lanmu.cli import main

if __name__ == "__main__":
    main("segment", home=Path(__file__).resolve().parents[1])
