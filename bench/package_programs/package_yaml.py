"""Writes a deployment's configuration as YAML, and reads it back."""

import yaml

services = {
    f"service-{number}": {
        "image": f"shop/service:{number % 7}.{number}",
        "ports": [8000 + number, 9000 + number],
        "limits": {"cpu": number / 8, "memory": f"{number * 64}Mi", "restart": number % 2 == 0},
        "notes": "Starts after the database,\nand stops before it." if number % 5 == 0 else None,
    }
    for number in range(900)
}
text = yaml.safe_dump(services, sort_keys=False)
print(len(text), yaml.safe_load(text) == services)
