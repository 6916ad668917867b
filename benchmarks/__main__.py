"""python -m benchmarks [NAME ...]. With no name, all of them."""

import sys

from benchmarks import checks, classroom, core, honesty, inspection, network, page, search

ALL = (
    page.lab,
    page.every_page,
    page.learn,
    page.large_upload,
    classroom.classroom,
    classroom.busy_classroom,
    core.comparisons,
    core.functions,
    core.reading,
    core.growth,
)
ALL += (network.network, honesty.false_verdicts, honesty.optimism, checks.false_alarms, checks.oversampling)
ALL += (search.model_search, search.search_optimism, search.search_speed, inspection.inspection)

if __name__ == "__main__":
    known = {benchmark.__name__: benchmark for benchmark in ALL}
    if not known.keys() >= set(sys.argv[1:]):
        sys.exit(f"Choose from: {', '.join(known)}")
    for name in sys.argv[1:] or known:
        known[name]()
