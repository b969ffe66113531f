"""Writes small data sets, runs `medit batch` on them and reads its manifest."""

import json
from pathlib import Path

from support.programs import run_command

CUTS = [[5.2, 7.1], [1.3, 2.4]]


def make_row(video_id="a", message="A message", annotator_index=0, segments=CUTS, **extra_columns):
    key_columns = {"video_id": video_id, "message": message, "annotator_index": annotator_index}
    return {**key_columns, "segments": segments, **extra_columns}


def write_rows(rows, path="rows.jsonl"):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def add_video(source, relative_path):
    video_path = Path("videos", relative_path)
    video_path.parent.mkdir(parents=True, exist_ok=True)
    video_path.write_bytes(source.read_bytes())
    return video_path


def make_batch_command(*extra_arguments, dataset_path="rows.jsonl", output_directory="out"):
    io_arguments = [dataset_path, "--videos", "videos", "-o", output_directory]
    return ["medit", "batch", *io_arguments, "--json", *extra_arguments]


def run_batch(
    *extra_arguments,
    expected_status=0,
    dataset_path="rows.jsonl",
    output_directory="out",
    **run_options,
):
    """Returns the (rendered, up_to_date, failed) counts of `medit batch`, and its stderr."""
    result = run_command(
        *make_batch_command(
            *extra_arguments, dataset_path=dataset_path, output_directory=output_directory
        ),
        **run_options,
    )
    assert result.returncode == expected_status, result.stderr
    summary = json.loads(result.stdout)
    return (summary["rendered"], summary["up_to_date"], summary["failed"]), result.stderr


def read_manifest(output_directory="out"):
    return read_rows(Path(output_directory, "manifest.jsonl"))


def assert_manifest_matches_directory(row_count, output_directory="out"):
    """Asserts one record per row, and that `output_directory` has exactly the recorded files."""
    manifest_records = read_manifest(output_directory)
    assert [record["row"] for record in manifest_records] == list(range(row_count))
    output_names = {record["output"] for record in manifest_records if record["status"] == "done"}
    file_names = {path.name for path in Path(output_directory).iterdir()}
    assert file_names == output_names | {"manifest.jsonl"}
