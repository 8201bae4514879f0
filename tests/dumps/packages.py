import orchard

print(orchard.pick(["fig", "apple"], lambda size: pause(size)), orchard.unused())
