"""Stage 3: train the models, which by default are naive Bayes and its IDF-weighted variant.

Reads     the dictionary's counts from stage 2.
Computes  a weight for each word and category, and a prior for each category. On training documents that it
          holds back, it also measures how often each confidence is right, for long and for short texts.
Writes    a file for each model in work/models/, such as nb.lanmu and nb-idf.lanmu.

The steps are in `train_model`, in pipeline/lanmu/train/stage.py. It calls `fit_weights`, which applies the
formulas `multinomial`, `log_prior` and `inverse_document_frequency`, all in naive_bayes.py beside it.
This script is the same as `lanmu train`. Give it --help to see the options.
"""

from pathlib import Path

from lanmu.cli import main

if __name__ == "__main__":
    main("train", home=Path(__file__).resolve().parents[1])
