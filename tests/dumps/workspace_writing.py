import tempfile

text, unlinked = open("rows.txt", "w"), tempfile.TemporaryFile()
for row in "one", "two", "three":
    text.write(row + "\n")
    unlinked.write(row.encode())
pause()
text.write("é")
unlinked.write(b"four")
unlinked.seek(0)
print(open("rows.txt").read(), text.tell(), unlinked.read())
