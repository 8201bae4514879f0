# An instance shows its attributes in the order in which it got them, whatever order its siblings had.
import copy
import random

rng = random.Random(11)
for width in (3, 8, 31, 40):

    class Record:
        pass

    names = [f"n{index}" for index in range(width)]
    first = Record()
    for name in names:
        setattr(first, name, 0)
    agreed = 0
    for _ in range(60):
        record, model = Record(), {}
        for step in range(rng.choice([2, 5, 12, 40])):
            name = rng.choice(names) if rng.random() < 0.5 else names[step % width]
            if name in model and rng.random() < 0.5:
                delattr(record, name)
                del model[name]
            else:
                setattr(record, name, step)
                model[name] = step
        assert [getattr(record, name, None) for name in names] == [model.get(name) for name in names]
        shown = vars(copy.copy(record) if rng.random() < 0.5 else record)
        agreed += list(shown.items()) == list(model.items())
    print(width, agreed)
