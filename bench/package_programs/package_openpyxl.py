"""Writes a styled workbook, and reads it back."""

import datetime
import io

import openpyxl
from openpyxl.styles import Font

book = openpyxl.Workbook()
for n in range(4000):
    book.active.append([n, f"customer {n % 300}", n * 0.25, datetime.date(2026, n % 12 + 1, 1), f"=A{n + 1}*2"])
for (cell,) in book.active["B1:B500"]:
    cell.font = Font(bold=True)
book.save(file := io.BytesIO())
print(sum(row[2] for row in openpyxl.load_workbook(file).active.iter_rows(values_only=True)))
