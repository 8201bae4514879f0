"""Keeps a balanced tree, and walks ranges of it with a generator."""


class Node:
    __slots__ = ("height", "key", "left", "right")

    def __init__(self, key):
        self.key, self.left, self.right, self.height = key, None, None, 1


def height(node):
    return node.height if node else 0


def measured(node):
    node.height = 1 + max(height(node.left), height(node.right))
    return node


def to_right(node):
    top, node.left = node.left, node.left.right
    top.right = measured(node)
    return measured(top)


def to_left(node):
    top, node.right = node.right, node.right.left
    top.left = measured(node)
    return measured(top)


def insert(node, key):
    if node is None:
        return Node(key)
    if key < node.key:
        node.left = insert(node.left, key)
    else:
        node.right = insert(node.right, key)
    lean = height(node.left) - height(node.right)
    if lean > 1:
        node.left = to_left(node.left) if key >= node.left.key else node.left
        return to_right(node)
    if lean < -1:
        node.right = to_right(node.right) if key < node.right.key else node.right
        return to_left(node)
    return measured(node)


def between(node, low, high):
    if node:
        if low < node.key:
            yield from between(node.left, low, high)
        if low <= node.key < high:
            yield node.key
        if node.key < high:
            yield from between(node.right, low, high)


root = None
for n in range(50_000):
    root = insert(root, n * 7919 % 100_003)
print(root.height, sum(sum(between(root, low, low + 500)) for low in range(0, 100_000, 200)))
