"""Dicts, dialects, the sniffer and files."""

import csv
import io


def show(function, *args, **kwargs):
    try:
        print(ascii(function(*args, **kwargs)))
    except Exception as error:
        print(type(error).__name__, ascii(str(error)), *getattr(error, "__notes__", ()))


class Lowered(csv.DictReader):
    @property
    def fieldnames(self):
        return [name.lower() for name in super().fieldnames]


class Pipes(csv.excel):
    delimiter = "|"


lines = ["A,B", "1,2", "", "3", '4,5,"6', '7",8']
reader = csv.DictReader(lines, restkey="rest", restval="?")
print(reader.line_num, reader.fieldnames, [(row, reader.line_num) for row in reader], reader.dialect)
show(list, csv.DictReader(lines[:2], iter("xy")))
show(list, Lowered(lines[:2]))
show(lambda: csv.DictReader([]).fieldnames)

with open("rows.csv", "w", newline="", encoding="utf-8") as file:
    writer = csv.DictWriter(file, ["name", "n"], restval="-", dialect=Pipes)
    print(writer.writeheader(), writer.writerow({"n": 1, "name": "a|é"}))
    writer.writerows({"name": f"line\n{n}"} for n in range(2))
    show(writer.writerow, {"other": 1})
    csv.DictWriter(file, ["n"], extrasaction="IGNORE").writerow({"other": 1})
with open("rows.csv", newline="", encoding="utf-8") as file:
    show(list, csv.reader(file, Pipes))

csv.register_dialect("pipes", Pipes, quoting=csv.QUOTE_NONE)
print(csv.list_dialects(), csv.get_dialect("pipes").delimiter, csv.get_dialect("unix").quoting)
csv.unregister_dialect("pipes")
for options in [
    {"dialect": "pipes"},
    {"delimiter": ",,"},
    {"quotechar": 1},
    {"quoting": 9},
    {"delimiter": '"'},
    {"x": 1},
]:
    show(csv.reader, [], **options)
show(list, csv.reader([b"a"]))
show(csv.writer(io.StringIO()).writerow, 5)
show(csv.writer(io.StringIO()).writerow, (n * n for n in range(3)))
show(csv.writer, None)
print(csv.field_size_limit(3), list(csv.reader(["ééé"])))
show(list, csv.reader(["abcd"]))
csv.field_size_limit(100)

sample = 'name;age\n"Ada";36\n"Alan";41\n'
print(csv.Sniffer().sniff(sample).delimiter, csv.Sniffer().has_header(sample))
