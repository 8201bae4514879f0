def consume(items, seen):
    for attempt in range(3):
        try:
            for item in items.append(attempt):
                print("item", item)
        except TypeError as error:
            print(error)
        try:
            for item in seen.add(attempt):
                print("item", item)
        except TypeError as error:
            print(error)
        range(attempt)


consume([0] * 5, {9})
