"""Stage 4: measure how often the models are right.

Reads     the models from stage 3, and the test documents' tags from stage 1.
Computes  each model's answers, its accuracy by category and overall, and what the last edit changed.
Writes    report.html, report.txt, report.json, predictions.csv and confusion.csv in work/. It also prints
          the accuracy.

The steps are in `evaluate_models`, in pipeline/lanmu/evaluate/stage.py. It gets the answers from `classify`,
which adds up the words' weights with LinearScorer in train/model.py. The measures come from `score_answers`,
in evaluate/scores.py, and the reports are worded in report/.
This script is the same as `lanmu evaluate`. Give it --help to see the options.
"""

from pathlib import Path

from lanmu.cli import main

if __name__ == "__main__":
    main("evaluate", home=Path(__file__).resolve().parents[1])
