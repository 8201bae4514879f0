"""Matrix products and Gaussian elimination on lists of floats."""

SIZE = 70


def multiply(a, b):
    columns = list(zip(*b))
    return [[sum(x * y for x, y in zip(row, column)) for column in columns] for row in a]


def determinant(matrix):
    rows = [row[:] for row in matrix]
    result = 1.0
    for i in range(len(rows)):
        pivot = max(range(i, len(rows)), key=lambda r: abs(rows[r][i]))
        rows[i], rows[pivot] = rows[pivot], rows[i]
        result *= rows[i][i] if pivot == i else -rows[i][i]
        for r in range(i + 1, len(rows)):
            factor = rows[r][i] / rows[i][i]
            for c in range(i, len(rows)):
                rows[r][c] -= factor * rows[i][c]
    return result


total = 0.0
for turn in range(7):
    a = [[((i * j + turn) % 17 - 8) / 70 + (i == j) for j in range(SIZE)] for i in range(SIZE)]
    total += determinant(multiply(a, a))
print(f"{total:.6e}")
