"""The stages. Each is a pure function from a manuscript and its drafts to new drafts."""
