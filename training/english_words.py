"""Writes the list of English words that spares most texts the language identifier.

They are the whole words in the English reader's vocabulary, which has common names too.
"""

import gzip
import json

from wantads.reading.reader_models import ENGLISH_MODEL
from wantads.text.english_words import WORDS_FILE
from wantads.text.languages import MULTILINGUAL, english_stop_words, stop_words_of

# Menus and shops write these in English, and the vocabulary lacks them.
BORROWED = """à aperol au baguette biscotti brie brioche bruschetta brûlée burrito café caffè
cappuccino carne chai château chorizo ciabatta coq crème crêpe croissant décor déjà eau éclair
enchilada entrée espresso façade femme fiancé fiancée focaccia foie fondue frappé gelato gnocchi
gourmet gras guacamole habanero homme jalapeño lait lasagna latte macaron macchiato matcha mocha
mozzarella naïve panini parfum parmesan pâté pesto piña piñata colada prosciutto prosecco purée
quesadilla ravioli résumé risotto rosé sauté sauvignon soufflé taco tiramisu toilette tortilla"""
LONGEST_PARTICLE = 4


def write_english_words() -> None:
    """Write the list."""
    tokenizer = json.loads((ENGLISH_MODEL.folder / "tokenizer.json").read_bytes())
    words = {word for word in tokenizer["model"]["vocab"] if word.isascii() and word.isalpha()}
    # The vocabulary also has "und", "les" and the like, from the titles of foreign works.
    foreign = set().union(*map(stop_words_of, MULTILINGUAL)) - english_stop_words()
    words -= {word for word in foreign if len(word) <= LONGEST_PARTICLE}
    listed = "\n".join(sorted(words.union(BORROWED.split())))
    WORDS_FILE.write_bytes(gzip.compress(listed.encode(), mtime=0))
