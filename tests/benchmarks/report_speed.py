"""Times both reports on a made survey, and takes the peak memory of the whole process.

usage: python tests/benchmarks/report_speed.py COMMENTS TOPICS

The survey has a rating, a date, a segment of 100 values and 17 more columns.
"""

import resource
import sys
import time

from coatcheck.workloads.text.reports.page import report_html
from coatcheck.workloads.text.reports.workbook import report_xlsx
from made_findings import analysed, survey


def main(comments, topics):
    titles = [f"Topic {number}" for number in range(topics)]
    rows = survey(titles, comments, regions=[f"Region {number}" for number in range(100)])
    for number, row in enumerate(rows):
        row["fields"] |= {f"Column {column}": f"Value {number % (column + 2) ** 3}" for column in range(17)}
    made = analysed(titles, rows, segments=["Region"], score="Rating", date="Date")
    for report in (report_html, report_xlsx):
        start = time.process_time()
        size = len(report(*made)) / 1e6
        print(f"{report.__name__}: {time.process_time() - start:.1f} s of CPU time, {size:.1f} MB")
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at the peak")  # Linux counts in KiB


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(int, sys.argv[1:]))
