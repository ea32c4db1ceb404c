"""What `cphdcheck --thorough` and `sicdcheck` object to, without the cost of starting them."""

from sarkit.verification import CphdConsistency, SicdConsistency


def objections(checker):
    checker.check()
    failures = checker.failures(omit_passed_sub=True)
    return {
        name: [item["details"] for item in check["details"]] for name, check in failures.items()
    }


def cphdcheck(path):
    with open(path, "rb") as file:
        return objections(CphdConsistency.from_file(file, thorough=True))


def sicdcheck(path):
    with open(path, "rb") as file:
        return objections(SicdConsistency.from_file(file))
