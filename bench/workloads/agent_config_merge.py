"""Deep-copy, merge, flatten and compare nested configuration."""

import copy

ROUNDS = 130

base = {
    f"service{i}": {"replicas": i % 5, "ports": [80, 443, 8000 + i], "env": {"MODE": "prod", "LEVEL": str(i)}, "tags": {"a"}}
    for i in range(120)
}


def merge(target, patch):
    for key, value in patch.items():
        if isinstance(value, dict) and isinstance(target.get(key), dict):
            merge(target[key], value)
        else:
            target[key] = value
    return target


def flatten(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from flatten(item, f"{path}.{key}" if path else key)
    elif isinstance(value, (list, tuple)):
        for index, item in enumerate(value):
            yield from flatten(item, f"{path}[{index}]")
    else:
        yield path, value


before = dict(flatten(base))
changes = 0
for turn in range(ROUNDS):
    patch = {f"service{i}": {"env": {"MODE": f"test{turn}"}} for i in range(turn % 7, 120, 7)}
    updated = merge(copy.deepcopy(base), patch)
    changes += sum(before[key] != value for key, value in flatten(updated)) + (updated == base)
print(changes)
