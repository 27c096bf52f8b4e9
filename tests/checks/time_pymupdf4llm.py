"""Prints the CPU seconds that pymupdf4llm takes for these PDFs, once its model is loaded."""

import sys
import time

import pymupdf4llm

pymupdf4llm.to_markdown(sys.argv[1], use_ocr=False)
started = time.process_time()
for file in sys.argv[1:]:
    pymupdf4llm.to_markdown(file, use_ocr=False)
print(time.process_time() - started)
