"""What the engines share: opening and rendering pages, finding their layout, and assembling them into a document."""
