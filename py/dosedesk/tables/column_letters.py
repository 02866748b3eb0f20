"""A spreadsheet's names for its columns."""

from functools import lru_cache


def format_column_letters(index: int) -> str:
    """Return the name of the column with this zero-based `index`.

    >>> format_column_letters(0), format_column_letters(26)
    ('A', 'AA')
    """
    prefix, letter = divmod(index, 26)
    return (format_column_letters(prefix - 1) if prefix else "") + chr(ord("A") + letter)


@lru_cache(maxsize=2048)
def parse_column_letters(letters: str) -> int:
    """Return the zero-based index of the column with this name.

    >>> parse_column_letters("A"), parse_column_letters("aa")
    (0, 26)
    """
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
