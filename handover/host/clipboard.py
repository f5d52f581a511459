"""The system's clipboard."""


def copy(text: str) -> bool:
    """Tell whether the text arrived there: some tools fail without a word."""
    import pyperclip

    try:
        pyperclip.copy(text)
        return pyperclip.paste().split() == text.split()
    except (pyperclip.PyperclipException, OSError):
        return False
