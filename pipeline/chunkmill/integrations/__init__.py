"""Adapters for LangChain and LlamaIndex. Each module needs the extra that has its name."""
