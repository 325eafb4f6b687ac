"""Stage 3: train the models, which by default are naive Bayes and its IDF-weighted variant.

Reads     the dictionary's counts from stage 2.
Computes  a weight for each word and category, and two constants that make the confidence honest.
Writes    work/models/nb.lanmu and work/models/nb-idf.lanmu.

The logic starts at `train_model` in pipeline/lanmu/train/stage.py. The formulas, including the IDF, are
in pipeline/lanmu/train/naive_bayes.py, and the list of models is in pipeline/lanmu/train/models.py.
This script is the same as `lanmu train`. Give it --help to see the options.
"""

from pathlib import Path

from lanmu.cli import main

if __name__ == "__main__":
    main("train", home=Path(__file__).resolve().parents[1])
