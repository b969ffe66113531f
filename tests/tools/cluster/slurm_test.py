"""Tests the batch job array on a local single-node Slurm cluster."""

import shutil

import pytest

from support.datasets import (
    add_video,
    assert_manifest_matches_directory,
    make_row,
    read_manifest,
    write_rows,
)
from support.programs import REPOSITORY_ROOT, run_command

CLUSTER_DIRECTORY = REPOSITORY_ROOT / "tools/cluster"
CANCEL_AND_RESUBMIT_SCRIPT = """
set -e
batch_arguments=("$0" 2 rows.jsonl --videos videos -o out)
job_id=$(sbatch --parsable --array=1-2 "${batch_arguments[@]}")
until grep -qs '1 of' "slurm-${job_id}_2.out"; do sleep 0.02; done
scancel "${job_id}_2"
while [[ $(squeue --noheader) ]]; do sleep 0.2; done
cp out/manifest.jsonl .
cat "slurm-${job_id}_2.out"
sbatch --wait --array=2 "${batch_arguments[@]}"
"""


@pytest.mark.skipif(not shutil.which("sbatch"), reason="Slurm is not installed")
def test_resubmitted_array_task_completes_cancelled_shard(source):
    for video_id in "ab":
        add_video(source, f"{video_id}.mp4")
    write_rows(
        make_row(video_id, annotator_index=annotator_index, segments=[[0.5, 11]] * 9)
        for video_id in "ab"
        for annotator_index in range(10)
    )
    result = run_command(
        CLUSTER_DIRECTORY / "with-local-slurm",
        "bash",
        "-c",
        CANCEL_AND_RESUBMIT_SCRIPT,
        CLUSTER_DIRECTORY / "batch.sbatch",
    )
    assert result.returncode == 0, result.stderr
    assert "interrupted" in result.stdout
    assert 10 < len(read_manifest(".")) < 20
    assert_manifest_matches_directory(20)
    assert {record["status"] for record in read_manifest()} == {"done"}
