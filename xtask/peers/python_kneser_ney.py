"""Interpolated Kneser-Ney with update exclusion, predicting each byte and then learning it."""

from math import log2
from pathlib import Path

from harness import serve, timed

DISCOUNT = 0.8
# No byte has this value, so it can hold a context's total beside its counts.
TOTAL = -1


def bits_per_byte(text: bytes, order: int) -> float:
    uniform = 1 / len(set(text))
    followers: dict[bytes, dict[int, int]] = {}
    bits = 0.0
    for at, byte in enumerate(text):
        # Longest context first, so that one walk both predicts and learns.
        probability, weight, is_new = 0.0, 1.0, True
        for start in range(max(at - order, 0), at + 1):
            context = text[start:at]
            counts = followers.get(context)
            if counts is None:
                followers[context] = {TOTAL: 1, byte: 1}
                continue
            total, count = counts[TOTAL], counts.get(byte, 0)
            if count:
                probability += weight * (count - DISCOUNT) / total
            weight *= DISCOUNT * (len(counts) - 1) / total
            if is_new:
                counts[TOTAL], counts[byte] = total + 1, count + 1
                is_new = not count
        bits -= log2(probability + weight * uniform)
    return bits / len(text)


def predict(setting: str, path: str) -> tuple[float, object]:
    """`setting` is "order" and the bytes of context."""
    text = Path(path).read_bytes()
    return timed(lambda: bits_per_byte(text, int(setting.split()[1])))


if __name__ == "__main__":
    serve(predict)
