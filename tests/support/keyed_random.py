"""The random numbers of training, whose steps count from 1, and layers and rounds from 0.

For a word w, dropout keeps a unit if w >= floor(2^32 p), and Gibbs sampling sets one if
(w >> 8) / 2^24 < p.
"""

import numpy as np

DROPOUT_STREAM, GIBBS_STREAM = 0x6D61, 0x6762
WORD = 2**32


def scramble(counter):
    """SplitMix64."""
    bits = (counter + 1) * 0x9E3779B97F4A7C15 % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def threefry(a, b, key):
    """The first word of Threefry-2x32-13."""
    keys = [*key, key[0] ^ key[1] ^ 0x1BD11BDA]
    a, b = (a + keys[0]) % WORD, (b + keys[1]) % WORD
    for turn in range(13):
        bits = (13, 15, 26, 6, 17, 29, 16, 24)[turn % 8]
        a = (a + b) % WORD
        b = ((b << bits | b >> 32 - bits) % WORD) ^ a
        if turn % 4 == 3:
            count = turn // 4 + 1
            a, b = (a + keys[count % 3]) % WORD, (b + keys[(count + 1) % 3] + count) % WORD
    return a


def draw_bits(seed, stream, step, variant, shape):
    """A word for each row and unit. The variant is dropout's layer, or the round of sampling."""
    key = scramble(scramble(scramble(seed) + stream) + step)
    return threefry(*np.indices(shape, np.int64), (key % WORD, (key // WORD + variant) % WORD))
