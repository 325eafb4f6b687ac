"""Classifying the requests that wait as one batch. Eight articles cost little more than one alone."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from lanmu.corpus.document import Content, in_batches
from lanmu.tools.predict import Cutoff, Prediction, predict_batch
from lanmu.train.model import Model

MAX_JOINED_BYTES = 100_000  # A larger request gains nothing from company, and would only hold it up.


@dataclass(eq=False)
class Job:
    contents: list[Content]
    model: Model
    top: int
    cutoff: Cutoff
    result: Future[list[Prediction]] = field(default_factory=Future)

    def is_like(self, other: "Job") -> bool:
        return self.model is other.model and (self.top, self.cutoff) == (other.top, other.cutoff)


class Batcher:
    """No job waits for others to arrive. Jobs are joined only if they are waiting for a thread anyway."""

    def __init__(self, threads: int) -> None:
        # Small jobs hold the GIL most of the time, so a second thread would only halve their batches.
        self._for_small, self._for_large = ThreadPoolExecutor(1), ThreadPoolExecutor(threads)
        self._waiting: list[Job] = []
        self._lock = threading.Lock()

    def submit(self, job: Job) -> Future[list[Prediction]]:
        job.result.set_running_or_notify_cancel()  # One client that leaves must not cancel a whole batch.
        if sum(map(Content.size, job.contents)) > MAX_JOINED_BYTES:
            self._for_large.submit(_classify, [job])
        else:
            with self._lock:
                self._waiting.append(job)
            self._for_small.submit(self._classify_waiting)
        return job.result

    def _classify_waiting(self) -> None:
        with self._lock:
            jobs = [job for job in self._waiting if job.is_like(self._waiting[0])]
            self._waiting = [job for job in self._waiting if not job.is_like(jobs[0])]
        if jobs:
            _classify(jobs)


def _classify(jobs: list[Job]) -> None:
    first, contents = jobs[0], (content for job in jobs for content in job.contents)
    try:
        predictions = [
            one
            for batch in in_batches(contents, Content.size)
            for one in predict_batch(batch, first.model, None, first.top, first.cutoff)
        ]
    except Exception as error:
        for job in jobs:
            job.result.set_exception(error)
        return
    start = 0
    for job in jobs:
        job.result.set_result(predictions[start : start + len(job.contents)])
        start += len(job.contents)
