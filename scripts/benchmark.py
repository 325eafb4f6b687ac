"""Time lanmu against its peers, and print Markdown tables. docs/benchmarks.md gives the method.

pip install -e ".[benchmark]"
python scripts/benchmark.py DATA [--only run,svm] [--repeat 5]
"""

import argparse
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks import forms, panel, pipeline, pretrained, server, spreadsheets
from benchmarks.jobs import HEADLINE, Benchmark, fresh_run
from benchmarks.timing import once
from lanmu.base.settings import sample_corpus

SECTIONS = {
    section.__name__: section
    for section in (
        *(pipeline.tagging, pipeline.run, pipeline.scaling, pipeline.svm),
        *(panel.panel, pipeline.other, pipeline.compare, pipeline.predict),
        *(spreadsheets.audit, spreadsheets.precision, spreadsheets.workbook),
        *(pretrained.bert, pretrained.bert_speed),
        *(server.tick, server.http, server.endurance),
        *(forms.forms, pipeline.commands, pipeline.python),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("--only", default=",".join(SECTIONS), help="sections: %(default)s")
    parser.add_argument("--repeat", type=int, default=5, help="runs of each side-by-side timing")
    parser.add_argument("--scratch", type=Path, help="keep the laid-out corpora (1 GB) in this folder")
    options = parser.parse_args()
    sections, benchmark = options.only.split(","), Benchmark(options.data.resolve(), options.repeat)
    if not (options.data / "sogou").is_dir() or not set(sections) <= set(SECTIONS):
        parser.error(f"DATA must hold sogou/, and --only must choose from {', '.join(SECTIONS)}")
    with tempfile.TemporaryDirectory() as temporary:
        # Always a folder of its own, since the benchmark deletes work/ and rewrites the stop list.
        scratch = Path(options.scratch or temporary, "lanmu-benchmark")
        scratch.mkdir(parents=True, exist_ok=True)
        with chdir(scratch):
            HEADLINE.write_text("央行下调存款准备金率，银行股午后走强", "utf-8")
            once(fresh_run(sample_corpus(), "--models", "nb,svm"))  # Compile, and write the bytecode.
            for section in sections:
                for number, row in enumerate(SECTIONS[section](benchmark)):
                    rule = "\n" + "|---" * len(row) + "|" if number == 0 else ""
                    print(f"| {' | '.join(map(str, row))} |{rule}", flush=True)
                print()


if __name__ == "__main__":
    main()
