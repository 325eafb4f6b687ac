"""The programs that lanmu is measured against. benchmark.py runs each as a process of its own.

    peers.py fastest|accurate CORPUS [MODEL]   train, print the accuracy, save the model
    peers.py predict MODEL FOLDER              classify a folder of files
    peers.py serve MODEL                       answer POST /predict, and print the address
    peers.py score MODEL CORPUS                print the accurate peer's accuracy on the test part
    peers.py grid COUNTS                       search selectors and sizes over saved counts
    peers.py cleanlab FOLDER                   rank the labels of category folders, the most doubtful first
    peers.py encoder CORPUS NAME               print the accuracy of sentence-transformers with this encoder

CORPUS holds train/ and test/ with GBK category folders, or train.txt and test.txt as text<TAB>label.
"""

import json
import multiprocessing
import pickle
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

Item = Path | str  # a file, or the text itself
SIZES = (500, 1000, 2000, 5000, 10000, 20000)


def read(corpus: Path, part: str) -> tuple[list[Item], list[str]]:
    if (corpus / part).is_dir():
        files = sorted((corpus / part).glob("*/*.txt"))
        return list(files), [file.parent.name for file in files]
    with (corpus / f"{part}.txt").open(encoding="utf-8") as lines:
        rows = [line.rstrip("\n").rpartition("\t") for line in lines]
    return [text for text, _, _ in rows], [label for _, _, label in rows]


def text_of(item: Item) -> str:
    return item if isinstance(item, str) else item.read_bytes().decode("gb18030", "replace")


def nouns(item: Item) -> str:
    import rjieba

    return " ".join([word for word, tag in rjieba.tag(text_of(item)) if tag.startswith("n")])


def fastest(corpus: Path) -> tuple[dict[str, float], Any]:
    (train, labels), (test, answers) = read(corpus, "train"), read(corpus, "test")
    with multiprocessing.Pool() as pool:
        tagging = pool.map_async(nouns, train + test, max(64, len(train) // 200))
        from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.pipeline import make_pipeline

        texts = tagging.get()
    counter, weigher = CountVectorizer(analyzer=str.split), TfidfTransformer()
    known, new = counter.fit_transform(texts[: len(train)]), counter.transform(texts[len(train) :])
    plain = MultinomialNB().fit(known, labels)
    weighted = MultinomialNB().fit(weigher.fit_transform(known), labels)
    scores = {"nb": plain.score(new, answers), "nb-idf": weighted.score(weigher.transform(new), answers)}
    return scores, make_pipeline(counter, plain)


def character_svm() -> tuple[Any, Any]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    return TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True, min_df=2), LinearSVC(
        random_state=0
    )


def cleanlab(folder: Path) -> None:
    """The texts are vectorised once for all folds, and a softmax stands in for a slower calibration."""
    import numpy as np
    from cleanlab.rank import get_label_quality_scores
    from scipy.special import softmax
    from sklearn.model_selection import cross_val_predict

    files, (vectorizer, solver) = sorted(folder.glob("*/*.txt")), character_svm()
    labels = np.unique([file.parent.name for file in files], return_inverse=True)[1]
    vectors = vectorizer.fit_transform(map(text_of, files))
    scores = cross_val_predict(solver, vectors, labels, cv=5, method="decision_function", n_jobs=-1)
    quality = get_label_quality_scores(labels, softmax(3 * scores, axis=1))
    print(json.dumps([files[index].relative_to(folder).as_posix() for index in np.argsort(quality)]))


def accurate(corpus: Path) -> tuple[dict[str, float], Any]:
    from sklearn.pipeline import make_pipeline

    (train, labels), (test, answers) = read(corpus, "train"), read(corpus, "test")
    model = make_pipeline(*character_svm()).fit(map(text_of, train), labels)
    return {"svm": model.score(map(text_of, test), answers)}, model


def encoder(corpus: Path, name: str) -> None:
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer, StandardScaler

    (train, labels), (test, answers) = read(corpus, "train"), read(corpus, "test")
    vectors = SentenceTransformer(name, local_files_only=True).encode(list(map(text_of, train + test)))
    model = make_pipeline(StandardScaler(), Normalizer(), LogisticRegression(C=10)).fit(
        vectors[: len(train)], labels
    )
    print(model.score(vectors[len(train) :], answers))


def predict(saved: Path, folder: Path) -> None:
    files = sorted(folder.rglob("*.txt"))
    if saved.stem == "fastest":
        with multiprocessing.Pool() as pool:
            tagging = pool.map_async(nouns, files, 64)
            model = pickle.loads(saved.read_bytes())
            answers = model.predict(tagging.get())
    else:
        answers = pickle.loads(saved.read_bytes()).predict(map(text_of, files))
    sys.stdout.writelines(f"{file},{answer}\n" for file, answer in zip(files, answers, strict=True))


def serve(saved: Path) -> None:
    """With lanmu's framework and server, and a process for each core."""
    import asyncio
    import socket
    from concurrent.futures import ProcessPoolExecutor

    import uvicorn
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import JSONResponse
    from starlette.routing import Route

    async def answer(request: Request) -> JSONResponse:
        texts = (await request.json())["texts"]
        return JSONResponse(await asyncio.wrap_future(pool.submit(answers_of, saved, texts)))

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    with ProcessPoolExecutor() as pool:
        app = Starlette(routes=[Route("/predict", answer, methods=["POST"])])
        uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


@cache
def loaded(saved: Path) -> Any:
    return pickle.loads(saved.read_bytes())


def answers_of(saved: Path, texts: list[str]) -> list[dict[str, str]]:
    answers = loaded(saved).predict(list(map(nouns, texts)) if saved.stem == "fastest" else texts)
    return [{"category": str(answer)} for answer in answers]


def select_by(formula: Any, counts: Any, labels: Any) -> Any:
    """scikit-learn lacks three of the selectors, so it gets lanmu's vectorised formulas."""
    import numpy as np

    members = labels == np.unique(labels)[:, None]
    return formula((counts > 0).T @ members.T.astype(float), members.sum(axis=1))


def grid(saved: Path) -> None:
    from sklearn.feature_selection import SelectKBest
    from sklearn.model_selection import GridSearchCV
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import Pipeline

    from lanmu.dictionary.selection import SELECTORS

    counts, labels = pickle.loads(saved.read_bytes())
    choices = {
        "select__score_func": [partial(select_by, formula) for formula in SELECTORS.values()],
        "select__k": SIZES,
    }
    steps = Pipeline([("select", SelectKBest()), ("nb", MultinomialNB())])
    search = GridSearchCV(steps, choices, cv=5, n_jobs=-1, refit=False).fit(counts, labels)
    print(json.dumps({"nb": search.best_score_}))


if __name__ == "__main__":
    job, *paths = sys.argv[1], *map(Path, sys.argv[2:])
    if job == "predict":
        predict(*paths)
    elif job == "serve":
        serve(*paths)
    elif job == "score":
        print(pickle.loads(paths[0].read_bytes()).score(*read(paths[1], "test")))
    elif job == "cleanlab":
        cleanlab(*paths)
    elif job == "encoder":
        encoder(paths[0], sys.argv[3])
    elif job == "grid":
        grid(*paths)
    else:
        accuracies, trained = {"fastest": fastest, "accurate": accurate}[job](paths[0])
        print(json.dumps(accuracies))
        if paths[1:]:
            paths[1].write_bytes(pickle.dumps(trained))
