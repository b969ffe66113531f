"""Plain Python peers for the subcommands that have no established tool.

usage: python -m bench.peers.scripts SUBCOMMAND ARGUMENT...
"""

import base64
import importlib
import json
import sys
import urllib.request
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench.peers.samplers import sample_jpegs, write_jpegs

Cuts = list[list[float]]

THRESHOLDS = (0.3, 0.5, 0.7)
# These two are medit's defaults for --resamples and --jobs.
RESAMPLE_COUNT = 10_000
REQUEST_CONCURRENCY = 4
MESSAGES_PER_VIDEO = 3


def read_rows(path: str) -> list[Any]:
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def match_cuts(prediction: Cuts, reference: Cuts) -> tuple[float, list[float]]:
    """Returns the IoU of two edits without overlapping cuts, and the IoU of each greedy match."""
    pairs = [
        (overlap / (end - start + other_end - other_start - overlap), overlap, index, other_index)
        for index, (start, end) in enumerate(prediction)
        for other_index, (other_start, other_end) in enumerate(reference)
        if (overlap := min(end, other_end) - max(start, other_start)) > 0
    ]
    # Indices into `reference` are stored complemented, to keep them apart from the others.
    matched_indices: set[int] = set()
    match_ious = []
    for iou, _, index, other_index in sorted(pairs, reverse=True):
        if not matched_indices & {index, ~other_index}:
            matched_indices |= {index, ~other_index}
            match_ious.append(iou)
    intersection = sum(pair[1] for pair in pairs)
    union = sum(end - start for start, end in [*prediction, *reference]) - intersection
    return intersection / union, match_ious


def compute_reward(completion: str, solution: str) -> float:
    """Returns medit's default reward for a `completion` whose cuts are strict JSON."""
    prediction = json.loads(completion.split("<answer>")[-1].removesuffix("</answer>"))
    if isinstance(prediction, dict):
        prediction = [[cut["start"], cut["end"]] for cut in prediction["cuts"]]
    reference = json.loads(solution)
    coverage, match_ious = match_cuts(prediction, reference)
    return coverage / 2 + sum(iou >= 0.5 for iou in match_ious) / (len(prediction) + len(reference))


def run_score(references_path: str, predictions_path: str) -> None:
    """Prints the paper's metrics with bootstrap intervals, without its Human and Random rows."""
    numpy = importlib.import_module("numpy")
    references = defaultdict(list)
    for row in read_rows(references_path):
        references[row["video_id"], row["message"]].append(row["segments"])
    metrics: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for row in read_rows(predictions_path):
        for reference in references[row["video_id"], row["message"]]:
            edit_iou, match_ious = match_cuts(row["segments"], reference)
            cut_count = len(row["segments"]) + len(reference)
            recalls = [edit_iou >= threshold for threshold in THRESHOLDS]
            f1_scores = [
                2 * sum(iou >= threshold for iou in match_ious) / cut_count
                for threshold in THRESHOLDS
            ]
            metrics[row["model"]][row["video_id"]].append([*recalls, *f1_scores, edit_iou])
    for model, metrics_by_video in metrics.items():
        means = numpy.array([numpy.mean(rows, axis=0) for rows in metrics_by_video.values()])
        rng = numpy.random.default_rng(1)
        resamples = means[rng.integers(len(means), size=(RESAMPLE_COUNT, len(means)))]
        intervals = numpy.quantile(resamples.mean(axis=1), [0.025, 0.975], axis=0)
        print(model, means.mean(axis=0), intervals)


def load_image_parts(library_name: str, request_path: str) -> list[object]:
    """Returns the sampled frames as content parts of a Chat Completions message."""
    urls = (
        f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        for jpeg in sample_jpegs(library_name, request_path)
    )
    return [{"type": "image_url", "image_url": {"url": url}} for url in urls]


def send_requests(endpoint: str, contents: list[object]) -> None:
    """Sends one request for each message content in `contents`, and prints the responses."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send_request(content: object) -> object:
        body = json.dumps({"model": "m", "messages": [{"role": "user", "content": content}]})
        return opener.open(f"{endpoint}/chat/completions", body.encode()).read()

    with ThreadPoolExecutor(REQUEST_CONCURRENCY) as executor:
        print(list(executor.map(send_request, contents)))


def run_predict(library_name: str, endpoint: str, request_path: str) -> None:
    send_requests(endpoint, [load_image_parts(library_name, request_path)])


def run_distill(library_name: str, endpoint: str, request_path: str) -> None:
    """Sends one request for the messages, and then one for the edit of each message."""
    image_parts = load_image_parts(library_name, request_path)
    send_requests(endpoint, [image_parts])
    send_requests(endpoint, [image_parts] * MESSAGES_PER_VIDEO)


def run_judge(library_name: str, endpoint: str, *request_paths: str) -> None:
    """Samples the two edits of `request_paths`, and sends them in both orders."""
    first_parts, second_parts = (load_image_parts(library_name, path) for path in request_paths)
    send_requests(endpoint, [first_parts + second_parts, second_parts + first_parts])


def run_export(library_name: str, request_path: str, output_directory: str) -> None:
    write_jpegs(library_name, request_path, output_directory)
    image_paths = [str(path.resolve()) for path in Path(output_directory).iterdir()]
    Path(output_directory, "train.jsonl").write_text(json.dumps({"images": image_paths}))


def run_label(endpoint: str, references_path: str) -> None:
    cases = {(row["video_id"], row["message"]) for row in read_rows(references_path)}
    send_requests(endpoint, [message for _, message in cases])


SUBCOMMANDS: dict[str, Callable[..., None]] = {
    "score": run_score,
    "predict": run_predict,
    "distill": run_distill,
    "judge": run_judge,
    "export": run_export,
    "label": run_label,
}

if __name__ == "__main__":
    SUBCOMMANDS[sys.argv[1]](*sys.argv[2:])
