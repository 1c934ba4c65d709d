"""Writes a tiny GGUF model that recites fixed replies: make_model.py OUTPUT.gguf

Its one transformer block is all zeros, so the next token depends on the last token alone. The chat template ends each
prompt with a cue token, and the weights lead from that cue through the pieces of its reply to the end of the turn.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import gguf
import numpy as np

WIDTH = 64
END_OF_TURN = "<|im_end|>"


def tool_call(name: str, **arguments: str) -> list[str]:
    """A call in two pieces, cut inside a string so that the client has to join the streamed arguments."""
    text = f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"
    cut = text.rindex('"') - 3
    return [text[:cut], text[cut:]]


# Each piece is a token, so no two may be the same. A call has to fit the grammar that llama-server derives from the
# tool's schema, or the server aborts: required arguments first, in the order of the schema's properties.
REPLIES = {
    "<|read|>": tool_call("read", path="a.txt"),
    "<|ponder|>": ["<think>", "It is in", " the file.", "</think>", "".join(tool_call("read", path="a.txt"))],
    "<|delegate|>": tool_call("task", description="Find the word", prompt="What does a.txt say?", agent="explore"),
    "<|quote|>": ["The file says", " marmalade."],
    "<|relay|>": ["My subagent found", " the word."],
    "<|give_up|>": ["The tool's result", " was of no use."],
}


def vocabulary() -> dict[str, gguf.TokenType]:
    kind = gguf.TokenType
    return {
        "<unk>": kind.UNKNOWN,
        **dict.fromkeys(["<s>", "</s>", "<|im_start|>", END_OF_TURN, *REPLIES], kind.CONTROL),
        **{f"<0x{byte:02X}>": kind.BYTE for byte in range(256)},
        **{piece: kind.NORMAL for pieces in REPLIES.values() for piece in pieces},
    }


def zeros(*shape: int) -> np.ndarray:
    return np.zeros(shape, np.float32)


def weights(tokens: list[str]) -> dict[str, np.ndarray]:
    embedding, output = zeros(len(tokens), WIDTH), zeros(len(tokens), WIDTH)
    steps = [step for cue, pieces in REPLIES.items() for step in pairwise([cue, *pieces, END_OF_TURN])]
    for column, (token, successor) in enumerate(steps):
        embedding[tokens.index(token), column] = 1
        output[tokens.index(successor), column] = 9  # Leaves the others no chance at any usual temperature.
    matrices = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    return {
        "token_embd": embedding,
        **{f"blk.0.{name}": zeros(WIDTH) for name in ["attn_norm", "ffn_norm"]},
        **{f"blk.0.{name}": zeros(WIDTH, WIDTH) for name in matrices},
        "output_norm": np.ones(WIDTH, np.float32),
        "output": output,
    }


def write_model(path: Path) -> None:
    kinds = vocabulary()
    tokens = list(kinds)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(65536)  # A prompt takes a token for every byte.
    writer.add_block_count(1)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(2)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types(list(kinds.values()))
    writer.add_eos_token_id(tokens.index(END_OF_TURN))
    writer.add_add_space_prefix(False)
    writer.add_chat_template(Path(__file__).with_name("chat_template.jinja").read_text())
    for name, tensor in weights(tokens).items():
        writer.add_tensor(f"{name}.weight", tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    write_model(Path(sys.argv[1]))
