"""Tests that `medit batch` renders each valid row exactly once and preserves existing outputs."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import oracle
from support.datasets import (
    CUTS,
    add_video,
    assert_manifest_matches_directory,
    make_batch_command,
    make_row,
    read_manifest,
    run_batch,
    write_rows,
)
from support.marks import requires_av1_codec, requires_hevc_encoder
from support.programs import check_output, probe_packets, run_command, run_ffprobe
from support.test_media import AV1_OPTIONS, HEVC_OPTIONS, VP9_OPTIONS

SOURCE_FORMATS = [
    ("default.mp4", ""),
    pytest.param("shared-hevc.mp4", HEVC_OPTIONS, marks=requires_hevc_encoder),
    ("shared-vp9.mp4", VP9_OPTIONS),
    pytest.param("shared-av1.mp4", AV1_OPTIONS, marks=requires_av1_codec),
]


def compute_packet_hashes(output_path):
    return check_output(
        "ffmpeg", "-v", "error", "-i", output_path, "-c", "copy", "-f", "framemd5", "-"
    )


def compute_output_hashes(output_directory="out"):
    return [
        compute_packet_hashes(Path(output_directory, record["output"]))
        for record in read_manifest(output_directory)
    ]


def create_dataset(source, video_count=4, edits_per_video=6):
    for video_index in range(video_count):
        add_video(source, f"v{video_index}.mp4")
    cut_lists = [[[0.3 + edit_index / 10, 11]] * 6 for edit_index in range(edits_per_video)]
    write_rows(
        make_row(f"v{video_index}", annotator_index=edit_index, segments=cut_lists[edit_index])
        for video_index in range(video_count)
        for edit_index in range(edits_per_video)
    )
    return video_count * edits_per_video


def test_videos_are_found_by_id_in_any_subdirectory_and_container(media_factory, source):
    source_by_video_id = {
        "-c8e": source,
        "-C8E": media_factory.make_video("default.mkv"),
        "x_y": media_factory.make_video("default.ts"),
    }
    add_video(source, "one/-c8e.MP4")
    add_video(source_by_video_id["-C8E"], "two/nested/-C8E.mkv")
    add_video(source_by_video_id["x_y"], "A title [x_y].ts")
    Path("videos/one/-c8e.srt").write_text("not a video")
    Path("videos/two/loop").symlink_to("..")
    write_rows(make_row(video_id, ambiguity=4, status="custom") for video_id in source_by_video_id)
    assert run_batch()[0] == (3, 0, 0)
    assert_manifest_matches_directory(3)
    assert len({record["output"].lower() for record in read_manifest()}) == 3
    for record, video_path in zip(read_manifest(), source_by_video_id.values(), strict=True):
        output_path = Path("out", record["output"])
        assert oracle.check_render(video_path, CUTS, output_path) == pytest.approx(
            record["copied_share"]
        )
        assert record["frames"] == len(probe_packets(output_path, "v"))
        assert (record["status"], record["error"], record["ambiguity"]) == ("done", None, 4)


@pytest.mark.parametrize(("file_name", "ffmpeg_options"), SOURCE_FORMATS)
def test_edits_sharing_boundary_segments_are_frame_exact_in_any_order(
    media_factory, file_name, ffmpeg_options
):
    source = media_factory.make_video(file_name, ffmpeg_options)
    add_video(source, "a.mp4")
    cut_lists = [CUTS, CUTS[::-1], [[5.5, 9.3]], [[5.24, 5.6]], [[5.1, 7]], [[5.8, 8], [5.5, 7]]]
    write_rows(
        make_row(annotator_index=annotator_index, segments=cuts)
        for annotator_index, cuts in enumerate(cut_lists)
    )
    run_batch("--jobs", "1", "--no-audio")
    for cuts, record in zip(cut_lists, read_manifest(), strict=True):
        oracle.check_video(source, cuts, Path("out", record["output"]))
    if ffmpeg_options != VP9_OPTIONS:  # Multithreaded libvpx output is not deterministic.
        run_batch("--editor", "4", "--no-audio", output_directory="single-row")
        assert compute_output_hashes("single-row") == compute_output_hashes()[4:5]


def test_timecode_rate_is_inferred_per_annotator(media_factory):
    source = media_factory.make_video("24fps.mp4", "-vf setpts=N/24/TB -r 24")
    add_video(source, "a.mp4")
    write_rows(
        [
            make_row(annotator_index=0, segments=[["00:00:01:12", "00:00:03:23"]]),
            make_row(annotator_index=1, segments=[["00:00:01:15", "00:00:03:29"]]),
            make_row(annotator_index=2, segments=[["00:00:01:30", "00:00:03:58"]]),
            make_row(
                annotator_index=2,
                message="Low numbers only",
                segments=[["00:00:01:10", "00:00:03:20"]],
            ),
        ]
    )
    stderr = run_batch("--no-audio", "--editor", "2", "--message", "low numbers")[1]
    assert [record["row"] for record in read_manifest()] == [3]
    assert 'annotator "2": timecodes are read at 60: the highest of 4' in stderr
    assert run_batch("--no-audio")[0] == (3, 1, 0)
    assert [record["timecode_rate"] for record in read_manifest()] == ["24", "30", "60", "60"]
    for record, frame_range in zip(read_manifest(), [(36, 95)] * 3 + [(28, 80)], strict=True):
        cuts = [[frame_index / 24 for frame_index in frame_range]]
        oracle.check_video(source, cuts, Path("out", record["output"]))

    Path("rates.csv").write_text(
        "Rates\r\n\r\nVideo ID;Annotator index;Timecode rate\r\na;1;60\r\n"
    )
    assert run_batch("--no-audio", "--rates", "rates.csv")[0] == (1, 3, 0)
    oracle.check_video(source, [[30 / 24, 84 / 24]], Path("out", read_manifest()[1]["output"]))


def test_invalid_row_or_video_does_not_fail_other_rows(source):
    add_video(source, "a.mp4")
    add_video(source, "Missing.mp4")
    add_video(source, "duplicate.mp4")
    add_video(source, "other/duplicate.mov")
    os.truncate(add_video(source, "truncated.mp4"), source.stat().st_size // 2)
    invalid_rows = {
        "differs only in case": make_row("missing"),
        "ambiguous video id": make_row("duplicate"),
        "truncated.mp4: the file is truncated": make_row("truncated"),
        "line 4: cut 1: start time 1:39.000 is past the end": make_row(segments=[[99, 100]]),
        'line 5: cut 1: "soon" is not a time': make_row(segments=[["soon", 3]]),
        '"video_id" is missing': {"segments": CUTS},
        "the prediction failed: HTTP 500": make_row(model="m", error="HTTP 500", segments=[]),
    }
    write_rows(
        [
            *invalid_rows.values(),
            make_row(),
            make_row(model="m", segments=[[3, 2], [99, 100], [1, 2]]),
        ]
    )
    with Path("rows.jsonl").open("a") as jsonl_file:
        jsonl_file.write('{"video_id": "a", "segments": [[1,\n')
    row_counts, stderr = run_batch(expected_status=1)
    assert row_counts == (2, 0, 8)
    assert_manifest_matches_directory(10)
    records = read_manifest()
    for expected_error, record in zip(invalid_rows, records, strict=False):
        assert (record["status"], record["output"]) == ("failed", None)
        assert expected_error in record["error"]
        assert expected_error in stderr
    assert (records[8]["frames"], len(records[8]["warnings"])) == (30, 2)
    assert "line 10" in records[9]["error"]
    assert stderr.index("no video has the id") < stderr.index("1 of 3 edits")


def test_rerun_renders_only_changed_rows(source):
    add_video(source, "a.mp4")
    second_video_path = add_video(source, "b.mp4")
    rows = [
        make_row(annotator_index=0),
        make_row(annotator_index=1),
        make_row(annotator_index=2),
        make_row("b"),
    ]
    write_rows(rows)
    run_batch()
    output_names = [record["output"] for record in read_manifest()]
    write_rows([{**row, "note": "new"} for row in reversed(rows)])
    assert run_batch()[0] == (0, 4, 0)
    assert [(record["output"], record["note"]) for record in read_manifest()] == [
        (output_name, "new") for output_name in output_names[::-1]
    ]

    rows[0]["segments"] = [[1, 2]]
    write_rows(rows)
    assert run_batch()[0] == (1, 3, 0)
    os.utime(second_video_path, (0, 0))
    assert run_batch()[0] == (1, 3, 0)
    Path("out", output_names[1]).unlink()
    os.truncate(Path("out", output_names[2]), 1000)
    assert run_batch()[0] == (2, 2, 0)
    assert run_batch("--quality", "draft")[0] == (4, 0, 0)
    assert_manifest_matches_directory(4)


def test_outputs_of_removed_rows_are_reused_when_rows_are_restored(source):
    add_video(source, "a.mp4")
    video_path = add_video(source, "b.mp4")
    rows = [make_row(), make_row(annotator_index=1), make_row("b")]
    write_rows(rows)
    run_batch()
    video_path.rename("moved.mp4")
    write_rows(rows[1:])
    assert run_batch(expected_status=1)[0] == (0, 1, 1)
    assert [record["status"] for record in read_manifest()] == ["done", "failed"]
    Path("moved.mp4").rename(video_path)
    write_rows(rows)
    assert run_batch()[0] == (0, 3, 0)
    assert_manifest_matches_directory(3)


def test_output_names_cannot_escape_output_directory(source):
    add_video(source, "a.mp4")
    messages = ["../../escape", "/etc/x", "$(touch y) `z`", "長い" * 300, "", "a\nb", "A\nB"]
    write_rows(make_row(message=message, annotator_index="../") for message in messages)
    run_batch()
    for record, message in zip(read_manifest(), messages, strict=True):
        assert re.fullmatch(r"\w[\w-]{0,150}\.mp4", record["output"], re.ASCII)
        assert record["message"] == message
    symlink_path = Path("out", read_manifest()[0]["output"])
    symlink_path.unlink()
    symlink_path.symlink_to("../rows.jsonl")
    run_batch()
    assert_manifest_matches_directory(len(messages))
    assert sorted(os.listdir()) == ["out", "rows.jsonl", "videos"]
    assert Path("rows.jsonl").read_text().startswith("{")


def test_unrelated_manifest_is_not_overwritten(source):
    add_video(source, "a.mp4")
    Path("out").mkdir()
    dataset_path = write_rows([make_row()], "out/manifest.jsonl")
    result = run_command(*make_batch_command(dataset_path=dataset_path))
    assert (result.returncode, read_manifest()) == (1, [make_row()])
    assert "not a manifest of medit batch" in result.stderr


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_interrupted_run_resumes(source, signal_number):
    row_count = create_dataset(source)
    with subprocess.Popen(make_batch_command(), stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "3 of" in line)
        while not list(Path("out").glob(".*.part")):
            time.sleep(0.001)
        process.send_signal(signal_number)
        process.communicate()
    assert process.returncode != 0
    if signal_number == signal.SIGINT:
        assert not list(Path("out").glob(".*"))
    completed_count = len(read_manifest())
    assert 3 <= completed_count < row_count
    with Path("out/manifest.jsonl").open("a") as jsonl_file:
        jsonl_file.write('{"row": 7, "sta')
    assert run_batch()[0] == (row_count - completed_count, completed_count, 0)
    assert_manifest_matches_directory(row_count)


@pytest.mark.parametrize("shards", [[None, None], ["0/3", "1/3", "2/3"], ["1/2", "2/2"]])
def test_concurrent_runs_share_output_directory(source, shards):
    row_count = create_dataset(source)
    commands = [make_batch_command(*(["--shard", shard] if shard else [])) for shard in shards]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
    summaries = [json.loads(process.communicate()[0]) for process in processes]
    assert [process.returncode for process in processes] == [0] * len(shards)
    assert sum(summary["rendered"] for summary in summaries) == row_count
    assert_manifest_matches_directory(row_count)
    assert run_batch()[0] == (0, row_count, 0)


def test_write_failure_does_not_fail_other_rows(source):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    add_video(source, "a.mp4")
    write_rows([make_row(segments=[[0, 12]] * 3), make_row(segments=[[1, 1.5]])])
    row_counts, stderr = run_batch(expected_status=1, preexec_fn=limit_file_size)
    assert row_counts == (1, 0, 1)
    assert "cannot be written: File too large" in stderr
    assert_manifest_matches_directory(2)
    assert run_batch()[0] == (1, 1, 0)


def test_insufficient_disk_space_is_detected_and_run_is_resumable(source):
    if run_command("unshare", "--map-root-user", "--mount", "true").returncode != 0:
        pytest.skip("mounting a size-limited tmpfs requires an unprivileged mount namespace")
    row_count = create_dataset(source, video_count=1)
    Path("out").mkdir()

    def run_on_small_tmpfs(*batch_options):
        tmpfs_size = 15 * source.stat().st_size
        shell_script = (
            f'mount -t tmpfs -o size={tmpfs_size} none out && "$@";'
            " exit_status=$?; cp -aT out snapshot; exit $exit_status"
        )
        unshare_command = ["unshare", "--map-root-user", "--mount", "sh", "-c", shell_script, "sh"]
        result = run_command(*unshare_command, *make_batch_command("--jobs", "1", *batch_options))
        assert result.returncode == 1
        return result.stderr

    assert "insufficient disk space" in run_on_small_tmpfs()
    assert os.listdir("snapshot") == []
    assert "No space left on device" in run_on_small_tmpfs("--ignore-space")
    assert_manifest_matches_directory(row_count, "snapshot")
    rendered_count, up_to_date_count, _ = run_batch(output_directory="snapshot")[0]
    assert rendered_count > 0
    assert up_to_date_count > 0


def test_dry_run_estimates_size_and_writes_no_file(source):
    add_video(source, "a.mp4")
    write_rows([make_row(segments=[[0, 6]])])
    size_estimate = json.loads(check_output(*make_batch_command("--dry-run")))
    assert size_estimate["to_render"] == 1
    assert size_estimate["bytes_needed"] == pytest.approx(1.2 * source.stat().st_size, rel=0.01)
    assert not Path("out").exists()


def test_filter_matching_no_row_is_an_error(source):
    add_video(source, "-a.mp4")
    write_rows([make_row("-a"), make_row("b")])
    assert run_batch("--video", "-a")[0] == (1, 0, 0)
    result = run_command(*make_batch_command("--video", "-A"))
    assert (result.returncode, 'no row has the video id "-A"' in result.stderr) == (1, True)
    assert run_command(*make_batch_command("--shard", "3/2")).returncode == 2


def test_all_dataset_formats_produce_identical_outputs(source):
    add_video(source, "-a.mp4")
    segments = [["00:00:05:06", "00:00:07:29"], ["00:00:01:09", "00:00:02:12"]]
    rows = [
        make_row(
            "-a",
            "Caf\u00e9 'x'",
            annotator_index,
            segments[annotator_index:],
            rationales=["Why", "Why not"][annotator_index:],
        )
        for annotator_index in range(2)
    ]
    jsonl_text = Path(write_rows(rows)).read_text()
    Path("crlf-bom.jsonl").write_bytes(("\ufeff\n" + jsonl_text).replace("\n", "\r\n\r\n").encode())
    Path("array.json").write_text(json.dumps(rows, indent=2))
    Path("cut-lists").mkdir()
    for index, row in enumerate(rows):
        Path(f"cut-lists/{index}.json").write_text(json.dumps(row, indent=2))
    parquet_path = "it's [a] *.parquet"
    python_script = "import datasets, json, sys; datasets.Dataset.from_list(json.load(sys.stdin))"
    check_output(
        sys.executable, "-c", f"{python_script}.to_parquet('rows.parquet')", input=json.dumps(rows)
    )
    Path("rows.parquet").rename(parquet_path)

    run_batch("--format", "mkv")
    chapters = run_ffprobe(Path("out", read_manifest()[0]["output"]), "-show_chapters")["chapters"]
    assert [chapter["tags"]["title"] for chapter in chapters] == ["Why", "Why not"]
    for index, dataset_path in enumerate(
        ["crlf-bom.jsonl", "array.json", "cut-lists", parquet_path]
    ):
        run_batch("--format", "mkv", dataset_path=dataset_path, output_directory=f"out{index}")
        assert compute_output_hashes(f"out{index}") == compute_output_hashes(), dataset_path
    assert run_batch("--format", "mkv", dataset_path=parquet_path)[0] == (0, 2, 0)


def test_unreadable_parquet_error_names_cause():
    Path("rows.parquet").write_text("PAR1 without a footer")
    assert (
        "rows.parquet: duckdb failed to read"
        in run_command("medit", "stats", "rows.parquet").stderr
    )
    medit_path = check_output("which", "medit").strip()
    assert (
        "requires the duckdb program"
        in run_command(medit_path, "stats", "rows.parquet", env={"PATH": "/"}).stderr
    )
