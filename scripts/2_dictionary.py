"""Stage 2: choose the words that the models will count.

Reads     the training documents' tags from stage 1, and stopwords/stopword.txt.
Computes  how often each noun occurs in each category. It keeps the nouns that occur at least three times
          and are not stop words.
Writes    work/dict.txt, with a word and its frequency on each line.

The logic starts at `build_dictionary` in pipeline/lanmu/dictionary/stage.py. The noun filter, the
threshold and the stop list are in pipeline/lanmu/dictionary/filters.py.
This script is the same as `lanmu dictionary`. Give it --help to see the options.
"""

from pathlib import Path

from lanmu.cli import main

if __name__ == "__main__":
    main("dictionary", home=Path(__file__).resolve().parents[1])
