"""Stage 4: measure how often the models are right.

Reads     the models from stage 3, and the test documents' tags from stage 1.
Computes  each model's answers, its accuracy by category and overall, and what the last edit changed.
Writes    report.html, report.txt, report.json, predictions.csv and confusion.csv in work/. It also prints
          the accuracy.

The steps are in `evaluate_models`, in pipeline/lanmu/evaluate/stage.py. It gets the answers from `classify`,
and the measures from `score_answers`, in scores.py beside it. pipeline/lanmu/report/ words the reports.
This script is the same as `lanmu evaluate`. Give it --help to see the options.
"""

from pathlib import Path

from lanmu.cli import main

if __name__ == "__main__":
    main("evaluate", home=Path(__file__).resolve().parents[1])
