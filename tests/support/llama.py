"""Runs llama-server with a generated vision model that has random weights."""

import contextlib
import socket
import subprocess
import time
import urllib.request

import numpy as np
import pytest

from support.programs import REPOSITORY_ROOT

LLAMA_SERVER_PATH = REPOSITORY_ROOT / "build/llama/bin/llama-server"
EMBEDDING_LENGTH = 64
CONTEXT_LENGTH = 4096


def write_random_tensors(writer, tensor_shapes):
    rng = np.random.default_rng(1)
    for tensor_name, shape in tensor_shapes.items():
        writer.add_tensor(tensor_name, rng.normal(0, 0.05, shape).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_language_model(model_path):
    import gguf

    token_types = gguf.TokenType
    vocabulary = {
        "<unk>": token_types.UNKNOWN,
        "<s>": token_types.CONTROL,
        "</s>": token_types.CONTROL,
    }
    vocabulary |= {f"<0x{byte:02X}>": token_types.BYTE for byte in range(256)}
    vocabulary |= dict.fromkeys(["<fake_token_around_image>", "<global-img>"], token_types.CONTROL)
    vocabulary |= dict.fromkeys(["\u2581", "\n", "\n\n"], token_types.NORMAL)
    writer = gguf.GGUFWriter(model_path, "llama")
    writer.add_context_length(CONTEXT_LENGTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_embedding_length(EMBEDDING_LENGTH)
    writer.add_feed_forward_length(EMBEDDING_LENGTH)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(vocabulary))
    writer.add_token_types(list(vocabulary.values()))
    writer.add_token_scores([0.0] * len(vocabulary))
    layer_shapes = dict.fromkeys(["token_embd", "output"], (len(vocabulary), EMBEDDING_LENGTH))
    layer_shapes |= dict.fromkeys(
        ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"], EMBEDDING_LENGTH
    )
    for layer_name in [
        "attn_q",
        "attn_k",
        "attn_v",
        "attn_output",
        "ffn_gate",
        "ffn_up",
        "ffn_down",
    ]:
        layer_shapes[f"blk.0.{layer_name}"] = (EMBEDDING_LENGTH, EMBEDDING_LENGTH)
    write_random_tensors(
        writer, {f"{layer_name}.weight": shape for layer_name, shape in layer_shapes.items()}
    )


def write_projector(projector_path):
    import gguf

    writer = gguf.GGUFWriter(projector_path, "clip")
    writer.add_string("clip.projector_type", "idefics3")
    for flag_name in ["has_vision_encoder", "use_gelu"]:
        writer.add_bool(f"clip.{flag_name}", True)
    integer_parameters = {
        "image_size": 64,
        "preproc_image_size": 64,
        "patch_size": 16,
        "block_count": 1,
    }
    integer_parameters |= dict.fromkeys(
        ["embedding_length", "feed_forward_length", "projection_dim"], EMBEDDING_LENGTH
    )
    for parameter_name, parameter_value in (
        integer_parameters | {"attention.head_count": 1, "projector.scale_factor": 2}
    ).items():
        writer.add_uint32(f"clip.vision.{parameter_name}", parameter_value)
    writer.add_float32("clip.vision.attention.layer_norm_epsilon", 1e-6)
    for parameter_name in ["image_mean", "image_std"]:
        writer.add_array(f"clip.vision.{parameter_name}", [0.5] * 3)
    layer_shapes = {"patch_embd": (EMBEDDING_LENGTH, 3, 16, 16)}
    layer_shapes |= dict.fromkeys(["post_ln", "blk.0.ln1", "blk.0.ln2"], EMBEDDING_LENGTH)
    for layer_name in ["attn_q", "attn_k", "attn_v", "attn_out", "ffn_up", "ffn_down"]:
        layer_shapes[f"blk.0.{layer_name}"] = (EMBEDDING_LENGTH, EMBEDDING_LENGTH)
    tensor_shapes = {
        "v.position_embd.weight": (16, EMBEDDING_LENGTH),
        "mm.model.fc.weight": (EMBEDDING_LENGTH, 4 * EMBEDDING_LENGTH),
    }
    for layer_name, shape in layer_shapes.items():
        tensor_shapes |= {f"v.{layer_name}.weight": shape, f"v.{layer_name}.bias": EMBEDDING_LENGTH}
    write_random_tensors(writer, tensor_shapes)


def is_server_ready(base_url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{base_url}/health"
        )
    except OSError:
        return False


@contextlib.contextmanager
def start_llama_server(working_directory):
    if not LLAMA_SERVER_PATH.exists():
        pytest.skip("llama-server is not installed; tools/llama-server installs it")
    write_language_model(working_directory / "model.gguf")
    write_projector(working_directory / "projector.gguf")
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        port = probe_socket.getsockname()[1]
    server_arguments = (
        f"-m model.gguf --mmproj projector.gguf --chat-template chatml -c {CONTEXT_LENGTH} -np 1"
    )
    server_arguments += (
        f" --threads 1 --seed 1 --host 127.0.0.1 --port {port} --log-file server.log"
    )
    redirections = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [LLAMA_SERVER_PATH, *server_arguments.split()], cwd=working_directory, **redirections
    ) as process:
        try:
            while not is_server_ready(f"http://127.0.0.1:{port}"):
                assert process.poll() is None, (working_directory / "server.log").read_text()
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
