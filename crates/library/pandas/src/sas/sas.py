"""Says that the pages of a SAS7BDAT file cannot be read. XPORT files need nothing from here."""

from typing import NoReturn


def _refuse(reader: object) -> NoReturn:
    raise NotImplementedError("SAS7BDAT files cannot be read in this sandbox: export the data as XPORT or CSV")


Parser = collect_page_subheaders = _refuse
