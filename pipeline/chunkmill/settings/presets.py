"""Named sets of values."""

from typing import Any

_SENTENCES = {"strategy": "sentence", "packing": "greedy", "join_pages": "lowercase", "min_tokens": 0}

PRESETS: dict[str, dict[str, Any]] = {
    "adaptive": {
        "strategy": "adaptive",
        "packing": "greedy",
        "max_tokens": 1024,
        "min_tokens": 0,
        "max_chars": 2048,
        "max_merged_chars": 3192,
        "min_chars": 128,
        "min_words": 30,
        "overlap": 6.25,  # 128 of 2048 characters
        "remove_image_references": True,
    },
    "heading": {"strategy": "heading", "packing": "greedy", "max_tokens": 512, "overlap": 0},
    "general": _SENTENCES | {"max_tokens": 500, "max_chars": 1000, "overlap": 10},
    "technical": _SENTENCES | {"max_tokens": 400, "max_chars": 800, "overlap": 15},
    "narrative": _SENTENCES | {"max_tokens": 750, "max_chars": 1500, "overlap": 10},
    "list": {"strategy": "list", "packing": "greedy", "overlap": 0},
}
