value = pause("imported")
