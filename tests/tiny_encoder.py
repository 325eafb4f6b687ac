"""A tiny encoder with random weights, which is enough for the plumbing."""

from invented import WORDS
from support import sample_documents, write


def build_encoder(folder, seed=0):
    import torch
    import transformers

    characters = sorted(
        {
            c
            for text in (*WORDS[:1450], *(text for _, _, text in sample_documents()))
            for c in text.lower()
            if not c.isspace()
        }
    )
    write(folder / "vocab.txt", "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, ""]))
    torch.manual_seed(seed)
    config = transformers.BertConfig(
        vocab_size=len(characters) + 5,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder
