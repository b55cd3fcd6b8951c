"""From sentences or text to trees: the Parser, its stages, and files in chunks."""
