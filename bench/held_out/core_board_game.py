"""Plays four in a row against itself, searching with a table of known positions."""

WIDTH, HEIGHT = 7, 6


class Board:
    def __init__(self):
        self.columns = [[] for _ in range(WIDTH)]
        self.player = 1

    def at(self, x, y):
        return self.columns[x][y] if 0 <= x < WIDTH and 0 <= y < len(self.columns[x]) else 0

    def run(self, x, y, dx, dy):
        owner, length = self.at(x, y), 0
        while self.at(x + dx * (length + 1), y + dy * (length + 1)) == owner:
            length += 1
        return length

    def play(self, x):
        self.columns[x].append(self.player)
        self.player = -self.player
        y = len(self.columns[x]) - 1
        return max(
            1 + self.run(x, y, dx, dy) + self.run(x, y, -dx, -dy) for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        )

    def undo(self, x):
        self.columns[x].pop()
        self.player = -self.player


def search(board, depth, known):
    key = tuple(map(tuple, board.columns))
    if key not in known:
        best = (-1000, -1)
        for x in range(WIDTH):
            if len(board.columns[x]) < HEIGHT:
                line = board.play(x)
                score = 100 if line >= 4 else line - (search(board, depth - 1, known)[0] if depth else 0)
                board.undo(x)
                best = max(best, (score, x))
        known[key] = best
    return known[key]


board, moves = Board(), []
for _ in range(14):
    moves.append(search(board, 4, {})[1])
    board.play(moves[-1])
print(moves)
