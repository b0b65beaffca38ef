"""Seeded inputs for the tests."""

import json
import random
import struct

LABELS = ["ash", "elm", "oak"]


def labelled_rows(rows, seed):
    """Pairs of a context and its label. A linear rule gets about 95% of them right."""
    rng = random.Random(seed)
    for _ in range(rows):
        label = rng.choice(LABELS)
        context = {
            f"x{i}": round(rng.gauss(2.7 * (name == label), 1), 3) for i, name in enumerate(LABELS)
        }
        yield context | {"soil": rng.choice(["clay", "sand"])}, label


def labelled_csv(rows, seed=0):
    lines = [[*context.values(), label] for context, label in labelled_rows(rows, seed)]
    return "x0,x1,x2,soil,label\n" + "".join(",".join(map(str, line)) + "\n" for line in lines)


def labelled_jsonl(rows, seed=0):
    return json_lines(
        {"context": context, "actions": LABELS, "rewards": {label: 1}}
        for context, label in labelled_rows(rows, seed)
    )


def json_lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def npy(shape, values):
    """The bytes of a NumPy file of 32-bit floats."""
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    numbers = struct.pack(f"<{len(values)}f", *values)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + numbers


def logged_csv(rows, seed=0):
    """The log of a policy that ignores the context of `labelled_rows`, and favours one label."""
    rng = random.Random(f"logger {seed}")
    chances = dict(zip(LABELS, [0.6, 0.2, 0.2], strict=True))
    lines = ["x0,x1,x2,soil,action,reward,propensity"]
    for context, label in labelled_rows(rows, seed):
        [action] = rng.choices(LABELS, list(chances.values()))
        cells = [*context.values(), action, int(action == label), chances[action]]
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"
