"""The standard set, as `montane bundle --standard` installs it."""

import montane
import pytest
from fixtures import standard_binary, standard_pool

JOBS = {
    "bs4": ("bs4.BeautifulSoup('<p class=a>x</p>', 'html.parser').select('p.a')[0].text", "x"),
    "dateutil.parser, dateutil.tz": (
        "str(dateutil.parser.parse('Jan 3 2020 5pm UTC').astimezone(dateutil.tz.gettz('Asia/Tokyo')))",
        "2020-01-04 02:00:00+09:00",
    ),
    "jinja2": ("jinja2.Template('{{ x|upper }}').render(x='a')", "A"),
    "markdown": ("markdown.markdown('*a*', extensions=['tables'])", "<p><em>a</em></p>"),
    "networkx": ("networkx.shortest_path(networkx.path_graph(3), 0, 2)", [0, 1, 2]),
    "numpy": ("numpy.linalg.solve(numpy.eye(2) * 2, [2, 4]).tolist()", [1, 2]),
    "pandas": ("pandas.DataFrame({'k': list('aba'), 'v': [1, 2, 3]}).groupby('k').v.sum().to_dict()", {"a": 4, "b": 2}),
    "openpyxl, xlsxwriter": (
        (
            "with xlsxwriter.Workbook('a.xlsx') as book: book.add_worksheet().write('A1', 3)\n"
            "openpyxl.load_workbook('a.xlsx').active['A1'].value"
        ),
        3,
    ),
    "pypdf": (
        "out = pypdf.PdfWriter()\nout.add_blank_page(9, 9)\nout.write('a.pdf')\nlen(pypdf.PdfReader('a.pdf').pages)",
        1,
    ),
    "pytest": ("0.1 + 0.2 == pytest.approx(0.3)", True),
    "pytz, datetime": ("pytz.timezone('Europe/Paris').localize(datetime.datetime(2020, 7, 1)).tzname()", "CEST"),
    "sympy": ("str(sympy.diff(sympy.Symbol('x') ** 2))", "2*x"),
    "tabulate": ("tabulate.tabulate([[1, 2]], tablefmt='plain')", "1  2"),
    "typing_extensions": ("typing_extensions.get_args(list[int]) == (int,)", True),
    "yaml": ("yaml.safe_load(yaml.dump({'a': [1, 2]}))", {"a": [1, 2]}),
}


@pytest.mark.parametrize("modules", JOBS)
def test_package_does_its_job_with_no_option(standard_pool, modules):
    code, expected = JOBS[modules]
    with standard_pool.checkout(workspace=montane.Workspace()) as session:
        assert session.feed_run(f"import {modules}\n{code}") == expected


def test_package_can_be_preloaded():
    with montane.Monty(binary_path=standard_binary(), preload=["yaml", "tabulate"]) as pool, pool.checkout() as session:
        assert session.feed_start("import yaml\nyaml.safe_load('[1]')").output == [1]


def test_dump_inside_a_jinja_filter_is_small_and_finishes_elsewhere(standard_pool):
    with standard_pool.checkout() as session:
        session.feed_run("import jinja2\nenv = jinja2.Environment()\nenv.filters['price'] = lambda item: price(item)")
        saved = session.feed_start("env.from_string('{{ item }} costs {{ item|price }}').render(item='tea')").dump()
    assert len(saved) < 500_000
    with montane.Monty(binary_path=standard_binary()) as other, other.checkout() as session:
        assert session.load_snapshot(saved).resume({"return_value": 3}).output == "tea costs 3"


def test_copy_of_numpy_outside_the_bundle_gets_no_compiled_modules(standard_pool):
    files = {"numpy/__init__.py": "from ._core import _multiarray_umath", "numpy/_core/__init__.py": ""}
    refusal = pytest.raises(montane.MontyRuntimeError, match="numpy runs only from a bundle")
    with standard_pool.checkout(workspace=montane.Workspace(files=files)) as session, refusal:
        session.feed_run("import numpy")


def test_figures_and_images_are_shown_to_the_host(standard_pool):
    code = """
import matplotlib.pyplot as plt
from PIL import Image

plt.figure(figsize=(2, 1)), plt.figure(figsize=(3, 1))
plt.show()
Image.new("CMYK", (7, 5)).show()
plt.get_fignums()
"""
    widths = []
    with standard_pool.checkout() as session:
        assert session.feed_run(code, image_callback=lambda png, _: widths.append(int.from_bytes(png[16:20]))) == []
    assert widths == [200, 300, 7]
