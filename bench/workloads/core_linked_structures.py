"""A binary search tree, a trie and a union-find, all of plain objects and dicts."""

COUNT = 45_000


class Tree:
    def __init__(self, key):
        self.key = key
        self.left = self.right = None


def insert(node, key):
    if node is None:
        return Tree(key)
    if key < node.key:
        node.left = insert(node.left, key)
    elif key > node.key:
        node.right = insert(node.right, key)
    return node


def height(node):
    return 1 + max(height(node.left), height(node.right)) if node else 0


def find(parent, item):
    while parent[item] != item:
        parent[item] = item = parent[parent[item]]
    return item


root, trie, parent = None, {}, list(range(COUNT))
for i in range(COUNT):
    key = (i * i * 7919 + i) % 1_000_003
    root = insert(root, key)
    node = trie
    for digit in str(key):
        node = node.setdefault(digit, {})
    node["$"] = i
    parent[find(parent, i)] = find(parent, key % COUNT)
print(height(root), len(trie), sum(1 for i, p in enumerate(parent) if i == p))
