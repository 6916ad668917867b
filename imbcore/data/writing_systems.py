"""The characters whose words `\\w+` cannot find, as ranges for a regular expression's character class."""

import unicodedata

# Chinese and Japanese, where a word is about two characters, and no spaces are written.
IDEOGRAPHS = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
# Thai, Lao, Burmese and Khmer: letters without spaces.
UNSPACED_LETTERS = "\u0e01-\u0e3a\u0e40-\u0eff\u1000-\u109f\u1780-\u17ff"
# Vowel signs and the like, from Hebrew and Arabic to the scripts of India. Latin accents and emoji have none of them.
MARKS = "".join(
    mark
    for mark in map(chr, (*range(0x0590, 0x1AB0), *range(0x1B00, 0x1C50), *range(0xA800, 0xAC00)))
    if unicodedata.category(mark).startswith("M")
)
