"""Prints the seconds that pandas takes to read a CSV or a workbook, without its own start."""

import sys
import time

import pandas

read = pandas.read_csv if sys.argv[1].endswith(".csv") else pandas.read_excel
times = []
for _ in range(5 if read is pandas.read_csv else 1):
    started = time.perf_counter()
    read(sys.argv[1])
    times.append(time.perf_counter() - started)
print(sorted(times)[len(times) // 2])
