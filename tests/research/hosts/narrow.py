"""The shipped host configs, a few units wide and with no dropout."""

from tests import tiny

ROWS = [
    {"words": ["play", "the", "jazz"], "intent": "play", "tags": ["O", "B-genre", "I-genre"]},
    {
        "words": ["turn", "off", "hall", "lights", "at", "six", "please"],
        "intent": "off",
        "tags": ["O", "O", "B-room", "O", "O", "B-time", "O"],
    },
    {"words": ["rain", "tomorrow"], "intent": "weather", "tags": ["O", "B-time"]},
]
_LSTM = "{type: 'slu_bilstm', width: 16}"
_ATTENTIVE = "{type: 'self_attentive', width: 12, key_dim: 4, value_dim: 4, dropout: 0}"
# For each host: its encoder over embeddings, and its own options.
HOSTS = {
    "joint_bert": (_LSTM, ""),
    "lr_transformer": ("null", "width: 16, num_heads: 2, layers_after: 1"),
    "co_interactive": (_LSTM, "width: 16, num_heads: 2"),
    # With narrower heads, all of a block's few ReLUs can start dead.
    "han": (_LSTM, "width: 16, num_heads: 1"),
    "gl_gin": (_ATTENTIVE, "intent_width: 16, width: 12, head_dim: 4"),
    "gisco": (_ATTENTIVE, "width: 16, attention_dim: 8, graph_dropout: 0"),
    "co_guiding": (_ATTENTIVE, "width: 16"),
}


def narrow(host, bert, changes="{}"):
    encoder, options = HOSTS[host]
    sizes = f"""{{
      transformer:: false, embedding_dim:: 16, embeddings:: null, word_encoder:: {encoder},
      interaction+: {{dropout: 0, {options}}},
    }}"""
    if host == "lr_transformer":
        generation = "{type: 'tag_generation', width: 16, num_heads: 2, num_layers: 1, dropout: 0}"
        sizes += f" + {{model+: {{auxiliary_losses: [{generation}]}}}}"
    return tiny.shrunk(f"hosts/{host}.jsonnet", bert, "", f"{sizes} + {changes}")
