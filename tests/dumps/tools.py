"""The tools of a `Sandbox`: one has been called, and a class is yet to be made."""
import json

field = {"key": "n", "name": "n", "type": {"is": "builtin", "of": "int"}, "required": True, "read_only": False, "keyword_only": False}
point = [{"name": "Point", "doc": "", "base": "dataclass", "fields": [field], "members": []}, [["int", None]], False]
function = ["echo", "echo", "", False, json.dumps([[field], None, {"is": "any"}, "(n: int) -> Any"])]
space = {"module": None, "imports": [], "classes": [["Point", json.dumps(point)]], "exceptions": [], "functions": [function]}
__tools__, __tool__ = json.dumps([True, [space]]), lambda name, arguments: pause(f"[{arguments}]")
__import__("_tools").install(globals())
print(echo(1), Point(2))
