"""Decoding as docs/decode.md defines it, in f64, with no shared maxima."""

import numpy as np

EPSILON = 2.0**-126
WAYS = np.array([1, 4, 16])


def allowed(states):
    """For stay, step and skip: whether the move leads from state i to state j."""
    i, j = np.ogrid[:states, :states]
    return [i % (states // ways) == j // ways for ways in WAYS]


def drop_junk(p):
    kept = p[:, -1] <= p[:, :-1].max(axis=1)
    p = p[kept, :-1]
    return 1e-5 + (1 - 1e-5) * p / p.sum(axis=1, keepdims=True), kept


def auto_transitions(p):
    sums = np.stack([((p[:-1] @ move) * p[1:]).sum(axis=1) for move in allowed(p.shape[1])], 1)
    sums /= WAYS
    sums *= sums.sum(axis=0)
    return np.log(sums / sums.sum(axis=1, keepdims=True) + EPSILON)


def move_weights(emissions, transitions):
    if transitions is None:
        return np.zeros((len(emissions) - 1, 3))
    return transitions[: len(emissions) - 1] - np.log(WAYS)


def score_every_path(emissions, transitions=None, slip=0):
    """An array with an axis for each event."""
    moves = allowed(emissions.shape[1])
    scores = emissions[0]
    for emitted, weights in zip(emissions[1:], move_weights(emissions, transitions), strict=True):
        ways = [np.where(move, w, -np.inf) for move, w in zip(moves, weights, strict=True)]
        scores = scores[..., None] + np.maximum(np.max(ways, 0), np.log(slip + EPSILON)) + emitted
    return scores


def viterbi(emissions, transitions=None, slip=0):
    """Offers each move in the order of the ties, and within it the lowest state first."""
    states = np.arange(emissions.shape[1])
    scores, pointers = emissions[0], []
    for emitted, w in zip(emissions[1:], move_weights(emissions, transitions), strict=True):
        offers = [
            (states // WAYS[move] + first, w[move])
            for move in (2, 1)
            for first in states[:: len(states) // WAYS[move]]
        ]
        offers += [(states * 0 + scores.argmax(), np.log(slip + EPSILON)), (states, w[0])]
        best, pointer = np.full(len(states), -np.inf), states
        for origins, weight in offers:
            wins = scores[origins] + weight > best
            best = np.where(wins, scores[origins] + weight, best)
            pointer = np.where(wins, origins, pointer)
        scores = best + emitted
        pointers.append(pointer)
    path = [scores.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return scores.max(), [int(state) for state in reversed(path)]


def bases(path, k):
    words = ["".join("ACGT"[int(d)] for d in np.base_repr(state, 4).zfill(k)) for state in path]
    text = words[0]
    for before, word in zip(words, words[1:], strict=False):
        new = next(n for n in range(k + 1) if before[n:] == word[: k - n])
        text += word[k - new :]
    return text
