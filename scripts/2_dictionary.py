"""Stage 2: choose the words that the models will count.

Reads     the training documents' tags from stage 1, and stopwords/stopword.txt.
Computes  how often each noun occurs in each category. It keeps the nouns that occur at least three times
          and are not stop words.
Writes    work/dict.txt, with a word and its frequency on each line.

The steps are in `build_dictionary`, in pipeline/lanmu/dictionary/stage.py. It applies the noun filter
(`keeps_tag`), the threshold (`is_frequent`) and the stop list (`is_stop_word`), from filters.py beside it.
This script is the same as `lanmu dictionary`. Give it --help to see the options.
"""

from pathlib import Path

from lanmu.cli import main

if __name__ == "__main__":
    main("dictionary", home=Path(__file__).resolve().parents[1])
