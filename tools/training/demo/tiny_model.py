"""Builds a Qwen3-VL model with 170,000 randomly initialised parameters, and its processor."""

from collections.abc import Iterable
from typing import Any

import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

CONTROL_TOKENS = [
    f"<|{token_name}|>"
    for token_name in [
        "endoftext",
        "im_start",
        "im_end",
        "vision_start",
        "vision_end",
        "image_pad",
        "video_pad",
    ]
]
CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.content is string %}{{ message.content }}"
    "{% else %}{% for part in message.content %}"
    "{% if part.type == 'image' %}<|vision_start|><|image_pad|><|vision_end|>"
    "{% else %}{{ part.text }}{% endif %}"
    "{% endfor %}{% endif %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
HIDDEN_SIZE, HEAD_COUNT = 64, 4
# The standard deviation of the initial weights. The default, 0.02, suits a much larger hidden size.
INITIALIZER_RANGE = 0.08


def make_processor(training_texts: Iterable[str]) -> Any:
    """Returns a processor whose byte-level BPE tokenizer is trained on `training_texts`."""
    bpe_tokenizer = Tokenizer(models.BPE())
    bpe_tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe_tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    bpe_tokenizer.train_from_iterator(
        training_texts,
        trainers.BpeTrainer(
            special_tokens=CONTROL_TOKENS, initial_alphabet=alphabet, show_progress=False
        ),
    )
    image_options = {
        "patch_size": 16,
        "size": {"shortest_edge": 32 * 32, "longest_edge": 128 * 128},
    }
    return transformers.Qwen3VLProcessor(
        image_processor=transformers.Qwen2VLImageProcessor(**image_options),
        video_processor=transformers.Qwen3VLVideoProcessor(),
        tokenizer=transformers.PreTrainedTokenizerFast(
            tokenizer_object=bpe_tokenizer, eos_token="<|im_end|>", pad_token="<|endoftext|>"
        ),
        chat_template=CHAT_TEMPLATE,
    )


def make_model(processor: Any) -> Any:
    tokenizer = processor.tokenizer
    get_token_id = tokenizer.convert_tokens_to_ids
    config = transformers.Qwen3VLConfig(
        text_config={
            "initializer_range": INITIALIZER_RANGE,
            "vocab_size": len(tokenizer),
            "hidden_size": HIDDEN_SIZE,
            "intermediate_size": 2 * HIDDEN_SIZE,
            "num_hidden_layers": 2,
            "num_attention_heads": HEAD_COUNT,
            "num_key_value_heads": HEAD_COUNT,
            "head_dim": HIDDEN_SIZE // HEAD_COUNT,
            "rope_parameters": {
                "rope_type": "default",
                "rope_theta": 10_000,
                "mrope_section": [4, 2, 2],
            },
            "eos_token_id": tokenizer.eos_token_id,
            "pad_token_id": tokenizer.pad_token_id,
        },
        vision_config={
            "initializer_range": INITIALIZER_RANGE,
            "depth": 1,
            "hidden_size": 16,
            "intermediate_size": 32,
            "num_heads": 2,
            "out_hidden_size": HIDDEN_SIZE,
            "num_position_embeddings": 4,
            "deepstack_visual_indexes": [0],
        },
        image_token_id=get_token_id("<|image_pad|>"),
        video_token_id=get_token_id("<|video_pad|>"),
        vision_start_token_id=get_token_id("<|vision_start|>"),
        vision_end_token_id=get_token_id("<|vision_end|>"),
    )
    return transformers.Qwen3VLForConditionalGeneration(config)
