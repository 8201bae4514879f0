"""N queens with sets, and a sudoku on nested lists."""

PUZZLE = "530070000600195000098000060800060003400803001700020006060000280000419005000080079"


def queens(size, row, columns, rising, falling):
    if row == size:
        return 1
    count = 0
    for column in range(size):
        if column in columns or row + column in rising or row - column in falling:
            continue
        columns.add(column)
        rising.add(row + column)
        falling.add(row - column)
        count += queens(size, row + 1, columns, rising, falling)
        columns.remove(column)
        rising.remove(row + column)
        falling.remove(row - column)
    return count


def fits(grid, row, column, digit):
    top, left = row // 3 * 3, column // 3 * 3
    for i in range(9):
        if digit in (grid[row][i], grid[i][column], grid[top + i // 3][left + i % 3]):
            return False
    return True


def solve(grid, cell=0):
    if cell == 81:
        return True
    row, column = divmod(cell, 9)
    if grid[row][column]:
        return solve(grid, cell + 1)
    for digit in range(1, 10):
        if fits(grid, row, column, digit):
            grid[row][column] = digit
            if solve(grid, cell + 1):
                return True
    grid[row][column] = 0
    return False


total = queens(10, 0, set(), set(), set())
for _ in range(8):
    grid = [[int(digit) for digit in PUZZLE[row * 9 : row * 9 + 9]] for row in range(9)]
    total += solve(grid) + grid[0][2]
print(total)
