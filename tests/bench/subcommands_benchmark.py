"""Times the subcommands for conversion, evaluation and training data, with a mock model."""

import json
import random
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import sampler_commands
from bench.config import OUTPUT_DIRECTORY, Config
from bench.edits import CUTS_PER_EDIT, generate_uniform_edit
from bench.mock_model import count_received_images, start_mock_model
from bench.peers.samplers import SAMPLERS
from bench.peers.scripts import MESSAGES_PER_VIDEO
from bench.render_checks import validate_frame_count
from bench.render_commands import RenderJob, make_jobs, make_parallel_peers
from bench.sampler_commands import SAMPLE_WIDTH, SAMPLER_PACKAGES, write_sample_request
from bench.source import Source, probe_source
from bench.synthetic_cuts import generate_cuts
from bench.tables import compare_commands, format_count, print_header, print_versions
from bench.timing import Command, Validator, require_count

EDL_CUT_COUNTS = [12, 900]
VIDEO_COUNT = 60
ANNOTATOR_COUNT = 3
MODEL_COUNT = 12
FRAME_COUNT = 64
PAIR_CUT_SECONDS = 4
SCRIPT = [sys.executable, "-m", "bench.peers.scripts"]
PAIR_OPTIONS = "--references reference.jsonl --predictions prediction.jsonl --videos videos"


@dataclass(frozen=True)
class Case:
    row_label: str
    command: str
    peers: dict[str, Command]
    validate_output: Validator | None = None
    element: str = ""


def make_sampler_peers(subcommand: str, *arguments: str) -> dict[str, Command]:
    return {f"Script with {name}": [*SCRIPT, subcommand, name, *arguments] for name in SAMPLERS}


def validate_image_count(expected_count: int) -> None:
    require_count("images in requests", count_received_images(), expected_count)


def write_dataset(path: str, column: str, value_count: int, rng: random.Random) -> None:
    """Writes a random edit for each video, message and one of `value_count` values of `column`."""
    rows = (
        {
            "video_id": f"v{video_index}",
            "message": f"m{message_index}",
            column: value,
            "segments": generate_cuts(rng),
        }
        for video_index in range(VIDEO_COUNT)
        for message_index in range(MESSAGES_PER_VIDEO)
        for value in range(value_count)
    )
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_pair(source: Source, config: Config) -> list[RenderJob]:
    """Writes reference.jsonl and prediction.jsonl with one edit each, and returns their jobs."""
    cut_count = config.scale_count(CUTS_PER_EDIT)
    edits = [
        generate_uniform_edit(source, cut_count, PAIR_CUT_SECONDS, config.seed + offset)
        for offset in range(2)
    ]
    jobs = make_jobs(source, edits)
    for path, job in zip(["reference.jsonl", "prediction.jsonl"], jobs, strict=True):
        row = {"video_id": "v0", "message": "m", "segments": job.get_time_ranges()}
        Path(path).write_text(json.dumps(row))
    return jobs


def make_convert_cases() -> Iterator[Case]:
    for cut_count in EDL_CUT_COUNTS:
        cuts = [[2 * index, 2 * index + 1] for index in range(cut_count)]
        Path("cuts.json").write_text(json.dumps(cuts))
        command = f"medit convert cuts.json --fps 24 -o {cut_count}.edl"
        subprocess.run(command.split(), check=True, capture_output=True)
        output_option = f"-o {OUTPUT_DIRECTORY}/edit.otio"
        yield Case(
            f"`convert`, EDL to OpenTimelineIO, {cut_count} cuts",
            f"medit convert {cut_count}.edl --fps 24 {output_option}",
            {"otioconvert": f"otioconvert -i {cut_count}.edl {output_option}".split()},
        )


def make_dataset_cases(endpoint: str, seed: int) -> Iterator[Case]:
    rng = random.Random(seed)
    write_dataset("references.jsonl", "annotator_index", ANNOTATOR_COUNT, rng)
    write_dataset("predictions.jsonl", "model", MODEL_COUNT, rng)
    case_count = VIDEO_COUNT * MESSAGES_PER_VIDEO
    yield Case(
        f"`score`, {MODEL_COUNT} models, {case_count} cases",
        "medit score --references references.jsonl --predictions predictions.jsonl",
        {"Script": [*SCRIPT, "score", "references.jsonl", "predictions.jsonl"]},
    )
    yield Case(
        f"`label`, {case_count} messages",
        f"medit label references.jsonl --endpoint {endpoint} --model m"
        f" -o {OUTPUT_DIRECTORY}/labels.jsonl",
        {"Script": [*SCRIPT, "label", endpoint, "references.jsonl"]},
    )


def make_video_cases(source: Source, endpoint: str, frame_count: int) -> Iterator[Case]:
    """Yields the cases that sample `frame_count` evenly spaced frames of `source`."""
    interval = source.get_duration() / frame_count
    frame_indices = [source.find_frame_index(index * interval) for index in range(frame_count)]
    request_path = write_sample_request("video-request.json", source, frame_indices)
    sampling_options = f"--frames {frame_count} --width {SAMPLE_WIDTH} --exact"
    options = f"--endpoint {endpoint} --model m {sampling_options}"
    frames_label = format_count(frame_count, "frame")
    yield Case(
        f"`predict`, {frames_label}",
        f"medit predict videos/v0.mp4 --message m {options} -o {OUTPUT_DIRECTORY}/edit.json",
        make_sampler_peers("predict", endpoint, request_path),
        partial(validate_image_count, frame_count),
        element=f"gst-launch-1.0 meditsamplesrc location=videos/v0.mp4 frames={frame_count}"
        f" width={SAMPLE_WIDTH} exact=true ! meditmllmsink endpoint={endpoint} model=m message=m",
    )
    yield Case(
        f"`distill`, 1 video, {frames_label}",
        f"medit distill videos {options} -o {OUTPUT_DIRECTORY}/distilled",
        make_sampler_peers("distill", endpoint, request_path),
        partial(validate_image_count, frame_count * (1 + MESSAGES_PER_VIDEO)),
    )
    yield Case(
        f"`export`, 1 video, {frames_label}",
        f"medit export reference.jsonl --videos videos --trainer trl {sampling_options}"
        f" -o {OUTPUT_DIRECTORY}",
        make_sampler_peers("export", request_path, str(OUTPUT_DIRECTORY)),
        partial(sampler_commands.validate_jpeg_count, frame_count),
    )


def make_pair_cases(jobs: list[RenderJob], endpoint: str) -> Iterator[Case]:
    """Yields the cases that compare the two edits of `jobs`. The judge sees them at 1 fps."""
    frame_count = len(jobs[0].edit) * PAIR_CUT_SECONDS
    request_paths = []
    for job in jobs:
        edit_indices = [index for cut in job.edit for index in cut]
        frame_indices = [
            edit_indices[round(sample_index * len(edit_indices) / frame_count)]
            for sample_index in range(frame_count)
        ]
        request_path = f"{job.output_path.stem}-request.json"
        request_paths.append(write_sample_request(request_path, job.source, frame_indices))
    yield Case(
        f"`judge`, 2 edits, {frame_count} frames each",
        f"medit judge {PAIR_OPTIONS} --endpoint {endpoint} --model m --frames {frame_count}"
        f" --width {SAMPLE_WIDTH} --exact -o {OUTPUT_DIRECTORY}/judgments.jsonl",
        make_sampler_peers("judge", endpoint, *request_paths),
        # There are two requests, each with both edits.
        partial(validate_image_count, 4 * frame_count),
    )
    yield Case(
        f"`study`, 2 edits, {format_count(len(jobs[0].edit), 'cut')} of {PAIR_CUT_SECONDS} s each",
        f"medit study {PAIR_OPTIONS} -o {OUTPUT_DIRECTORY}/site",
        make_parallel_peers(jobs),
        partial(validate_frame_count, jobs),
    )


def make_response_content(duration: float) -> dict[str, object]:
    """Returns a response that is valid for every subcommand, for a video of `duration` seconds."""
    return {
        "messages": ["One", "Two", "Three"],
        "cuts": [[0.01 * duration, 0.05 * duration], [0.07 * duration, 0.11 * duration]],
        "choice": "A",
        "ambiguity": 1,
        "contextfulness": 1,
    }


def run_benchmark(config: Config) -> None:
    source = probe_source(config.get_source_path())
    Path("videos").mkdir()
    Path("videos/v0.mp4").symlink_to(source.path)
    pair_jobs = write_pair(source, config)
    sampler_commands.warm_up_libraries(source)
    print_header()
    with start_mock_model() as model:
        model.response_content = make_response_content(source.get_duration())
        endpoint = model.get_endpoint()
        for case in [
            *make_convert_cases(),
            *make_dataset_cases(endpoint, config.seed),
            *make_video_cases(source, endpoint, config.scale_count(FRAME_COUNT)),
            *make_pair_cases(pair_jobs, endpoint),
        ]:
            if config.is_selected(case.row_label):
                compare_commands(
                    case.row_label,
                    case.peers,
                    command=case.command.split(),
                    element=case.element.split(),
                    validate_output=case.validate_output,
                )
    print_versions("Python", "NumPy", "OpenTimelineIO", *SAMPLER_PACKAGES, "smartcut", "FFmpeg")
