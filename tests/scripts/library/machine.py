# What programs ask of the machine that they run on: locales, its configuration, a user, and a shelf.
import datetime
import getpass
import locale
import os
import pickletools
import shelve
import sysconfig
import tempfile
import time
from unittest import mock

for name in "C", "POSIX", "C.UTF-8", "xx_YY.UTF-8":
    try:
        print(locale.setlocale(locale.LC_ALL, name), locale.getencoding(), locale.setlocale(locale.LC_TIME))
    except locale.Error as error:
        print(error)
print(locale.format_string("%.2f", 1234.5, True), locale.atof("2.5"), sorted("bA", key=locale.strxfrm))
print(
    [locale.nl_langinfo(item) for item in (locale.DAY_2, locale.ABMON_9, locale.D_FMT)],
    sorted(locale.localeconv().items()),
)

for text, form in (
    ("٢٠٢٤-01-1٥", "%Y-%m-%d"),
    ("２０２４ 0９:3０", "%Y %H:%M"),
    ("2024-٠١", "%Y-%m"),
    ("٢٠٢٤ é", "%Y é"),
):
    try:
        print(datetime.datetime.strptime(text, form), time.strptime(text, form)[:3])
    except ValueError as error:
        print(error)

print(sysconfig.get_python_version(), sysconfig.get_config_var("Py_GIL_DISABLED"), sysconfig.get_config_var("NOTHING"))
print(sysconfig.get_path("purelib").endswith("site-packages"), sorted(sysconfig.get_paths()))

with mock.patch.object(os, "environ", {"USER": "ada"}):
    print(getpass.getuser())
with mock.patch("os.system", return_value=7):
    print(os.system("true"))

with tempfile.TemporaryDirectory(dir="/data" if os.getcwd() == "/data" else None) as directory:
    with shelve.open(f"{directory}/shelf") as shelf:
        shelf["rows"], shelf["gone"] = [{"n": 1}], 0
        del shelf["gone"]
    with shelve.open(f"{directory}/shelf", "r") as shelf:
        print(dict(shelf))
print([operation.name for operation, *_ in pickletools.genops(b"K\x07.")])
