"""Validate and coerce messy records, with `getattr`, `isinstance` and exceptions."""

ROUNDS = 16


class Invalid(ValueError):
    def __init__(self, field, reason):
        super().__init__(f"{field}: {reason}")
        self.field = field


class Rules:
    def check_age(self, value):
        age = int(value)
        if not 0 <= age < 130:
            raise Invalid("age", "out of range")
        return age

    def check_score(self, value):
        return round(float(value), 1)

    def check_email(self, value):
        if not isinstance(value, str) or value.count("@") != 1:
            raise Invalid("email", "malformed")
        return value.strip().lower()


records = [
    {"age": ["41", "x", 200, 7][i % 4], "score": f"{i / 9:.3f}", "email": [f" U{i}@Example.com", None, "a"][i % 7 % 3], "id": i}
    for i in range(4000)
]
rules, good, problems = Rules(), 0, {}
for turn in range(ROUNDS):
    for record in records:
        clean = {}
        for field, value in record.items():
            check = getattr(rules, f"check_{field}", None)
            try:
                clean[field] = check(value) if check else value
            except (TypeError, ValueError) as error:
                key = (type(error).__name__, str(error)[:12])
                problems[key] = problems.get(key, 0) + 1
        good += len(clean) == len(record)
print(good, sorted(problems.items()))
