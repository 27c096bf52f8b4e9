"""Prints how many of a folder's gzipped pages Python's trafilatura reads in a CPU second."""

import gzip
import sys
import time
from pathlib import Path

import trafilatura

pages: list[str] = [
    gzip.decompress(file.read_bytes()).decode() for file in Path(sys.argv[1]).iterdir()
]
started = time.process_time()
for page in pages:
    trafilatura.extract(page, include_comments=False)
print(len(pages) / (time.process_time() - started))
