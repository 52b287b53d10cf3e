def printable(text: str) -> str:
    """Text from a file or a message must not steer the terminal."""
    return text if text.isprintable() else repr(text)
